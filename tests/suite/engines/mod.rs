//! Other engines, and the adapters that bring them in.

pub mod adapters;
mod damaged_replies;
mod engine_list;
mod faults;
mod graphics_adapters;
mod linkages;
mod native_mechanisms;
mod own_adapters;
pub mod peers;
mod penetration;
mod protocol;
mod protocol_log;
mod suspect_rows;
