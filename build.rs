//! Lists the files of studies/, so that the binary carries its library, notes the commit, and chooses
//! the instruction sets that the CPU solvers are compiled for.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=studies");
    if let Some(commit) = packaged_commit().or_else(checked_out_commit) {
        println!("cargo::rustc-env=STICTION_COMMIT={commit}");
    }
    println!(r#"cargo::rustc-check-cfg=cfg(kernels, values("avx512", "avx2", "sse2"))"#);
    for set in instruction_sets() {
        println!(r#"cargo::rustc-cfg=kernels="{set}""#);
    }
    let mut entries = Vec::new();
    list(Path::new("studies"), "", &mut entries)?;
    entries.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(out.join("library.rs"), format!("&[{}]", entries.concat()))
}

/// On x86-64. Each takes well over a minute to compile, so a development build of this package itself has
/// only the widest of this machine.
fn instruction_sets() -> &'static [&'static str] {
    #[cfg(target_arch = "x86_64")]
    if option_env!("CARGO_PRIMARY_PACKAGE").is_some()
        && env::var("PROFILE").is_ok_and(|profile| profile == "debug")
        && env::var_os("HOST") == env::var_os("TARGET")
        && env::var_os("CARGO_FEATURE_EVERY_INSTRUCTION_SET").is_none()
    {
        let level = fearless_simd::Level::new();
        return match (level.as_avx512(), level.as_avx2()) {
            (Some(_), _) => &["avx512"],
            (None, Some(_)) => &["avx2"],
            (None, None) => &["sse2"],
        };
    }
    &["avx512", "avx2", "sse2"]
}

/// What `cargo package` recorded.
fn packaged_commit() -> Option<String> {
    let record = fs::read(".cargo_vcs_info.json").ok()?;
    let record: serde_json::Value = serde_json::from_slice(&record).ok()?;
    record["git"]["sha1"].as_str().map(String::from)
}

fn checked_out_commit() -> Option<String> {
    // Without this, a copy inside someone else's repository would report their commit.
    Path::new(".git").exists().then_some(())?;
    let git = |arguments: &[&str]| {
        let output =
            Command::new("git").args(arguments).output().ok().filter(|o| o.status.success())?;
        Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
    };
    // The log grows with every commit and checkout. A path that is absent would rerun every build.
    let log = git(&["rev-parse", "--git-path", "logs/HEAD"]).filter(|log| Path::new(log).exists());
    log.inspect(|log| println!("cargo::rerun-if-changed={log}"));
    git(&["rev-parse", "HEAD"])
}

fn list(folder: &Path, prefix: &str, entries: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let name = format!("{prefix}{file}");
        if file.starts_with('.') || file.ends_with('~') {
            continue;
        } else if path.is_dir() {
            list(&path, &format!("{name}/"), entries)?;
        } else {
            let path = format!("/studies/{name}");
            entries.push(format!(
                "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n"
            ));
        }
    }
    Ok(())
}
