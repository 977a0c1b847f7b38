//! The client's half: it finds what its store lacks, fetches that, and checks each hash.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::{Game, Snapshot};
use ring::digest::{SHA256, digest};

use super::message::{MAX_PARTS, MAX_REQUEST_BYTES, Part, Reply, Request};
use crate::shared::{BackgroundTask, ClientCtx};
use crate::text::printable;
use crate::{Asset, AssetStore, MAX_ASSET_BYTES};

/// How often the match's list of assets is compared with the last, since a command can change it.
const LIST_PERIOD: Duration = Duration::from_millis(500);
/// How long a request waits for its reply. A large patch may be ahead of it.
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);
/// The wait before asking again for an asset that the host lacks or has sent wrongly. It doubles
/// with each failure, up to the second value.
const RETRY_AFTER: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(300)];

#[derive(Default)]
pub(crate) struct AssetClient {
    /// The match's assets, when they were last listed.
    listed: Vec<Asset>,
    list_at: Duration,
    missing: Vec<Download>,
    phase: Phase,
    serial: u32,
}

#[derive(Default)]
enum Phase {
    #[default]
    Idle,
    /// Another thread is looking for the listed assets in the store, or is keeping those that have
    /// arrived. It returns those that must still be fetched.
    Storing(BackgroundTask<Vec<Download>>),
    Asking {
        parts: Vec<Part>,
        until: Duration,
    },
}

struct Download {
    asset: Asset,
    received: Vec<u8>,
    failures: u32,
    not_before: Duration,
}

impl AssetClient {
    /// Does what is due. `shown` is the latest state or view, unless a state is being loaded.
    pub(crate) fn poll<G: Game>(&mut self, cx: &mut ClientCtx<G>, shown: Option<&Snapshot<G>>) {
        let Some(store) = cx.local.profile.assets.clone() else { return };
        match std::mem::take(&mut self.phase) {
            Phase::Storing(task) if task.is_done() => {
                self.missing.extend(task.finish().unwrap_or_default())
            }
            Phase::Asking { until, .. } if cx.now >= until => {}
            Phase::Idle => {}
            waiting => return self.phase = waiting,
        }
        let Some(shown) = shown else { return };
        if cx.now >= self.list_at {
            self.list_at = cx.now + LIST_PERIOD;
            let listed = store.list(shown.world());
            if listed != self.listed {
                self.listed.clone_from(&listed);
                let begun = std::mem::take(&mut self.missing);
                let find = move || find_missing(&*store, listed, begun);
                return self.phase = Phase::Storing(BackgroundTask::start(cx.pace, find));
            }
        }
        if cx.link.is_some() {
            self.ask(cx);
        }
    }

    pub(crate) fn on_reply<G: Game>(&mut self, cx: &ClientCtx<G>, blob: &[u8]) {
        let reply = Reply::from_blob(blob).filter(|reply| reply.serial == self.serial);
        let (Phase::Asking { parts, .. }, Some(reply), Some(store)) =
            (&self.phase, reply, cx.local.profile.assets.clone())
        else {
            return;
        };
        let mut contents = reply.parts.into_iter();
        for part in parts {
            let content = contents.next().filter(|it| it.len() == part.bytes as usize);
            let download = self.missing.iter_mut().find(|it| it.asset.sha256 == part.sha256);
            match (download, content) {
                (Some(download), Some(content)) => download.received.extend(content),
                (Some(download), None) => download.fail(cx.now, None),
                (None, _) => {}
            }
        }
        let whole = Vec::from_iter(self.missing.extract_if(.., |it| it.left() == 0));
        let now = cx.now;
        self.phase = match whole.is_empty() {
            true => Phase::Idle,
            false => {
                Phase::Storing(BackgroundTask::start(cx.pace, move || keep(store, whole, now)))
            }
        };
    }

    /// Forgets the request on the old link. A new host may have what the old one lacked.
    pub(crate) fn disconnect(&mut self) {
        if matches!(self.phase, Phase::Asking { .. }) {
            self.phase = Phase::Idle;
        }
        self.missing.iter_mut().for_each(|download| download.not_before = Duration::ZERO);
    }

    fn ask<G: Game>(&mut self, cx: &mut ClientCtx<G>) {
        let mut room = MAX_REQUEST_BYTES;
        let due = self.missing.iter().filter(|it| cx.now >= it.not_before).take(MAX_PARTS);
        let parts = Vec::from_iter(due.map_while(|download| {
            let (offset, bytes) = (download.received.len() as u32, download.left().min(room));
            room -= bytes;
            (bytes > 0).then_some(Part { sha256: download.asset.sha256, offset, bytes })
        }));
        if !parts.is_empty() {
            self.serial = self.serial.wrapping_add(1);
            cx.send(&Request { serial: self.serial, parts: parts.clone() });
            self.phase = Phase::Asking { parts, until: cx.now + REPLY_TIMEOUT };
        }
    }
}

impl Download {
    fn left(&self) -> u32 {
        self.asset.bytes - self.received.len() as u32
    }

    /// Starts again later. `fault` says what was wrong with what the host sent, if it sent any.
    fn fail(&mut self, now: Duration, fault: Option<&str>) {
        let name = printable(&self.asset.name);
        match fault {
            Some(fault) => tracing::warn!("the asset {name} is refused: {fault}"),
            // A host may lack an asset for a moment, around a change of the match's list.
            None if self.failures == 1 => tracing::warn!("the host does not have the asset {name}"),
            None => {}
        }
        let [first, longest] = RETRY_AFTER;
        self.not_before = now + first.saturating_mul(1 << self.failures.min(16)).min(longest);
        (self.received, self.failures) = (Vec::new(), self.failures.saturating_add(1));
    }
}

/// Returns a download for each hash that the store lacks, and keeps the progress of those `begun`.
fn find_missing<G: Game>(
    store: &dyn AssetStore<G>,
    listed: Vec<Asset>,
    mut begun: Vec<Download>,
) -> Vec<Download> {
    let mut seen = BTreeSet::new();
    let lacked = listed.into_iter().filter(|asset| {
        (1..=MAX_ASSET_BYTES).contains(&asset.bytes)
            && seen.insert(asset.sha256)
            && store.read(asset).is_none()
    });
    let download = |asset: Asset| match begun.iter().position(|it| it.asset == asset) {
        Some(place) => begun.swap_remove(place),
        None => Download { asset, received: Vec::new(), failures: 0, not_before: Duration::ZERO },
    };
    lacked.map(download).collect()
}

/// Gives the store each download that has the right hash, and returns the others.
fn keep<G: Game>(
    store: Arc<dyn AssetStore<G>>,
    mut whole: Vec<Download>,
    now: Duration,
) -> Vec<Download> {
    whole.retain_mut(|download| {
        let is_forged = digest(&SHA256, &download.received).as_ref() != download.asset.sha256;
        if is_forged {
            download.fail(now, Some("what the host sent does not have its hash"));
        } else if let Err(why) = store.keep(&download.asset, std::mem::take(&mut download.received))
        {
            download.fail(now, Some(&why));
        }
        is_forged
    });
    whole
}
