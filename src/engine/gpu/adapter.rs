//! Which of the machine's graphics adapters the engine takes.
//!
//! Vulkan shows every card of a node, whatever a scheduler has put into `CUDA_VISIBLE_DEVICES`. So
//! we honour that ourselves, or else the jobs on one node would all take its first card.

use std::collections::BTreeSet;
use std::env;
use std::process::Command;

use wgpu::{AdapterInfo, DeviceType};

use crate::engine::EngineError;

pub(super) const HOW_TO_GET_ONE: &str = "install your graphics card's driver, or a software \
    adapter (on Debian and Ubuntu: `sudo apt install mesa-vulkan-drivers`)";

/// For NVIDIA and AMD: the PCI vendor, and the variable that lists a job's cards.
const VISIBLE_DEVICES: [(u32, &str); 2] =
    [(0x10de, "CUDA_VISIBLE_DEVICES"), (0x1002, "ROCR_VISIBLE_DEVICES")];

/// All that `WGPU_BACKEND` allows.
pub(super) fn all() -> Vec<wgpu::Adapter> {
    let descriptor = wgpu::InstanceDescriptor {
        // The default would load the validation layers in every build but a release.
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let instance = wgpu::Instance::new(descriptor.with_env());
    pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()))
}

/// "NVIDIA H100 at 0000:01:00.0, Vulkan"
pub(super) fn describe(adapter: &AdapterInfo) -> String {
    let AdapterInfo { name, device_pci_bus_id: address, backend, .. } = adapter;
    let at = if address.is_empty() { "" } else { " at " };
    format!("{name}{at}{address}, {backend:?}")
}

/// What the environment asks for.
#[derive(Default)]
pub(super) struct Request {
    /// A part of an adapter's name, or its PCI address, in lower case. It outranks `given`.
    name: String,
    /// The vendors whose cards are rationed, and the job's first card of each.
    given: Vec<(u32, Card)>,
}

enum Card {
    /// Among its vendor's cards, in the order of their addresses.
    Number(usize),
    Address(String),
    None,
}

impl Request {
    pub fn from_env() -> Self {
        let given = |(vendor, name)| Some((vendor, Card::first_in(&env::var(name).ok()?)));
        Self {
            name: env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase(),
            given: VISIBLE_DEVICES.into_iter().filter_map(given).collect(),
        }
    }

    /// The index of the adapter to take: of those asked for, the first of the fastest kind.
    pub fn choose(&self, adapters: &[AdapterInfo]) -> Result<usize, EngineError> {
        let is_named = |own: &AdapterInfo| {
            own.name.to_lowercase().contains(&self.name)
                || own.device_pci_bus_id.eq_ignore_ascii_case(&self.name)
        };
        let is_withheld = |own: &AdapterInfo| !self.gives(own, adapters);
        let kind = |own: &AdapterInfo| match own.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        (adapters.iter().enumerate())
            .filter(|(_, own)| if self.name.is_empty() { !is_withheld(own) } else { is_named(own) })
            .min_by_key(|(_, own)| (is_withheld(own), kind(own)))
            .map(|(index, _)| index)
            .ok_or_else(|| EngineError::Missing(self.why_none(adapters)))
    }

    fn gives(&self, adapter: &AdapterInfo, all: &[AdapterInfo]) -> bool {
        let address = &adapter.device_pci_bus_id;
        match self.given.iter().find(|(vendor, _)| *vendor == adapter.vendor) {
            None => true,
            Some((_, Card::None)) => false,
            Some((_, Card::Address(own))) => own.ends_with(&address.to_lowercase()),
            Some((vendor, Card::Number(number))) => {
                // A card shows once for each of its drivers, and some give no address.
                let own = all.iter().filter(|own| own.vendor == *vendor);
                let addresses: BTreeSet<_> = own.map(|own| &own.device_pci_bus_id).collect();
                let mut known = addresses.iter().filter(|own| !own.is_empty()).peekable();
                known.peek().is_none() || known.nth(*number) == Some(&address)
            }
        }
    }

    fn why_none(&self, adapters: &[AdapterInfo]) -> String {
        let names = adapters.iter().map(describe).collect::<Vec<_>>().join("; ");
        match env::var("WGPU_BACKEND") {
            Ok(backend) if adapters.is_empty() => {
                format!("no GPU adapter for WGPU_BACKEND={backend}: unset it, or {HOW_TO_GET_ONE}")
            }
            _ if adapters.is_empty() => format!("no GPU adapter was found: {HOW_TO_GET_ONE}"),
            _ if self.name.is_empty() => format!(
                "CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES leaves no GPU adapter: ask for a \
                 card (under Slurm, with `--gpus 1`), or set WGPU_ADAPTER_NAME to one of {names}"
            ),
            _ => format!(
                "no GPU adapter matches WGPU_ADAPTER_NAME={}: unset it, or name one of {names}",
                self.name
            ),
        }
    }
}

impl Card {
    /// From a list of numbers or of UUIDs. Anything else, such as `-1` or nothing, means no card.
    fn first_in(list: &str) -> Self {
        let first = list.split(',').next().unwrap_or_default().trim();
        if first.starts_with("GPU-") {
            return address_of(first).map_or(Self::None, Self::Address);
        }
        first.parse().map_or(Self::None, Self::Number)
    }
}

/// That of the NVIDIA card whose UUID starts so. wgpu does not give a card's UUID.
fn address_of(uuid: &str) -> Option<String> {
    let query = ["--query-gpu=uuid,pci.bus_id", "--format=csv,noheader"];
    let cards = String::from_utf8(Command::new("nvidia-smi").args(query).output().ok()?.stdout);
    let cards = cards.ok()?;
    let (_, address) = cards.lines().find(|line| line.starts_with(uuid))?.split_once(", ")?;
    Some(address.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A software adapter, and four cards that are not listed in the order of their addresses.
    fn node() -> Vec<AdapterInfo> {
        let card = |bus: &str| AdapterInfo {
            name: "NVIDIA H100".into(),
            vendor: VISIBLE_DEVICES[0].0,
            device_pci_bus_id: format!("0000:{bus}:00.0"),
            ..AdapterInfo::new(DeviceType::DiscreteGpu, wgpu::Backend::Vulkan)
        };
        let software = AdapterInfo {
            name: "llvmpipe".into(),
            ..AdapterInfo::new(DeviceType::Cpu, wgpu::Backend::Vulkan)
        };
        [software].into_iter().chain(["4e", "1b", "c3", "9a"].map(card)).collect()
    }

    fn given(card: Card) -> Request {
        Request { given: vec![(VISIBLE_DEVICES[0].0, card)], ..Request::default() }
    }

    #[test]
    fn each_job_of_a_node_takes_the_card_that_it_was_given() {
        let chosen = |list| given(Card::first_in(list)).choose(&node());
        assert_eq!(["0", "1", "2,3", "3,0"].map(chosen), [2, 1, 4, 3].map(Ok));
        // nvidia-smi writes a longer domain.
        assert_eq!(given(Card::Address("00000000:c3:00.0".into())).choose(&node()), Ok(3));
        assert_eq!(Request::default().choose(&node()), Ok(1));
    }

    #[test]
    fn a_job_that_was_given_no_card_takes_none() {
        for list in ["", "-1", "NoDevFiles", "4"] {
            let request = given(Card::first_in(list));
            assert_eq!(request.choose(&node()), Ok(0), "{list}");
            let why = request.choose(&node()[1..]).unwrap_err().to_string();
            assert!(why.contains("CUDA_VISIBLE_DEVICES") && why.contains("0000:1b:00.0"), "{why}");
        }
    }

    #[test]
    fn a_user_chooses_by_name_or_by_address() {
        let chosen =
            |name: &str| Request { name: name.into(), ..given(Card::Number(3)) }.choose(&node());
        assert_eq!(["llvm", "h100", "0000:9a:00.0"].map(chosen), [0, 3, 4].map(Ok));
        assert!(chosen("radeon").unwrap_err().to_string().contains("name one of llvmpipe"));
    }
}
