//! Sending a match's [assets](crate::AssetStore) to the members who lack them.
//!
//! A client asks for one small blob at a time, so a state or a patch never waits behind more than
//! that. The host remembers nothing between requests, so any host can go on where another stopped.

mod client;
mod host;
mod message;

pub(crate) use client::AssetClient;
pub(crate) use host::AssetHost;
pub(crate) use message::{Request, is_reply};
