//! The host's half: it answers requests in turn, within a rate for each member and one for all.

use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_engine::Game;

use super::message::{MAX_PARTS, MAX_REQUEST_BYTES, Part, Reply, Request};
use crate::Asset;
use crate::api::MemberId;
use crate::connection::RateLimiter;
use crate::shared::HostCtx;

/// Bytes a second, and the largest burst.
const MEMBER_RATE: (f64, u32) = (1_048_576.0, 2 * MAX_REQUEST_BYTES);
const TOTAL_RATE: (f64, u32) = (4_194_304.0, 4 * MAX_REQUEST_BYTES);
/// Each part may make the host open a file, so it counts as at least this many bytes.
const LEAST_PART_COST: u32 = MAX_REQUEST_BYTES / MAX_PARTS as u32;

pub(crate) struct AssetHost {
    /// At most one request of each member, the oldest first.
    waiting: Vec<(MemberId, Request)>,
    member_rates: BTreeMap<MemberId, RateLimiter>,
    total_rate: RateLimiter,
}

impl AssetHost {
    pub(crate) fn new() -> Self {
        let total_rate = RateLimiter::new(TOTAL_RATE);
        Self { waiting: Vec::new(), member_rates: BTreeMap::new(), total_rate }
    }

    /// Queues a request in place of the member's last. An error is the reason to expel them.
    pub(crate) fn on_request(&mut self, id: MemberId, request: Request) -> Result<(), String> {
        if request.parts.len() > MAX_PARTS || request.bytes() > u64::from(MAX_REQUEST_BYTES) {
            return Err("it asked for too much of the assets at once".into());
        }
        self.waiting.retain(|(member, _)| *member != id);
        self.waiting.push((id, request));
        Ok(())
    }

    pub(crate) fn poll<G: Game>(&mut self, cx: &mut HostCtx<G>) {
        self.member_rates.retain(|_, rate| !rate.is_full(cx.now));
        let (mut listed, mut is_blocked) = (None::<Arc<[Asset]>>, false);
        for (id, request) in std::mem::take(&mut self.waiting) {
            let Some(link) = cx.roster.link(id) else { continue };
            let costs = request.parts.iter().map(|part| part.bytes.max(LEAST_PART_COST) as usize);
            let cost = costs.sum::<usize>().max(LEAST_PART_COST as usize);
            let rate = self.member_rates.entry(id).or_insert(RateLimiter::new(MEMBER_RATE));
            let mut rate_after = *rate;
            let is_due = rate_after.spend(cx.now, cost);
            // Once the oldest request waits for the total rate, smaller ones must not overtake it.
            is_blocked = is_blocked || is_due && !self.total_rate.spend(cx.now, cost);
            if is_blocked || !is_due {
                self.waiting.push((id, request));
                continue;
            }
            *rate = rate_after;
            let store = cx.local.profile.assets.clone();
            let list = || store.iter().flat_map(|it| it.list(cx.game.latest().world())).collect();
            let listed = listed.get_or_insert_with(list).clone();
            cx.local.net.send_blob(link, move || {
                let read = |part: &Part| {
                    let asset = listed.iter().find(|asset| asset.sha256 == part.sha256)?;
                    let content = store.as_ref()?.read(asset)?;
                    Some(content.get(part.offset as usize..)?.get(..part.bytes as usize)?.to_vec())
                };
                let parts = request.parts.iter().map(|part| read(part).unwrap_or_default());
                Reply { serial: request.serial, parts: parts.collect() }.to_blob()
            });
        }
    }
}
