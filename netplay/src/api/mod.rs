//! The types that a peer's driver sees. They hold data, and none of the protocol.

mod assets;
mod ban;
mod control;
mod event;
mod lobby;
mod outcome;
mod staff;

pub use assets::{Asset, AssetStore, MAX_ASSET_BYTES};
pub use ban::Ban;
pub use control::{Control, MAX_SIGNAL_BYTES};
pub use event::Event;
pub(crate) use lobby::MemberId;
pub use lobby::{Catalogue, Condition, Lobby, Member, Seat, Settings, Stage};
pub use outcome::{Failure, LastStep, LinkStats, Outcome, Percentiles, Stats};
pub use staff::Staff;
