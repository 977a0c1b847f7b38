//! What each event changes on the board.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use phalanx_engine::State;
use phalanx_engine::files::Repair;
use phalanx_netplay::{Event, Stage};
use phalanx_sim::{Place, SpaceWar};

use super::event_logger::EventLogger;
use super::{Contact, News};
use crate::{Briefing, journal};

impl EventLogger {
    /// A step and what is said of it go up together, so that no reader sees one without the other.
    pub(super) fn post(&mut self, event: &Event<SpaceWar>, line: Option<String>) {
        let mut posted = self.board.read();
        let status = &mut posted.status;
        match event {
            Event::Admitted { name, .. } => status.name = Some(name.clone()),
            Event::Progress { bytes, total, .. } => status.progress = Some((*bytes, *total)),
            Event::Loaded { snapshot, is_view, .. } => {
                self.remarks = Arc::default();
                status.briefing = is_view.then(Briefing::default);
                (status.latest, status.mended, status.progress) =
                    (Some(snapshot.clone()), None, None);
                status.loads += 1;
            }
            Event::Stepped(stepped) => {
                status.latest = Some(stepped.snapshot.clone());
                status.steps += 1;
                self.stage
                    .stopwatch
                    .iter_mut()
                    .flat_map(|it| it.note_step())
                    .for_each(|it| status.phases = it);
            }
            Event::Viewed { snapshot, remarks, is_scope_changing, .. } => {
                // The first after a step of this machine's own need not follow from that.
                if *is_scope_changing || !status.is_streaming() {
                    status.mended = Some(snapshot.step());
                }
                if self.remarks != *remarks || !status.is_streaming() {
                    (status.briefing, self.remarks) =
                        (Some(Briefing::read(remarks)), remarks.clone());
                }
                status.latest = Some(snapshot.clone());
            }
            Event::Skipped { snapshot, .. }
            | Event::Reloaded { snapshot, .. }
            | Event::Repaired { rewritten: Some(Repair { latest: snapshot, .. }), .. } => {
                (status.latest, status.mended) = (Some(snapshot.clone()), Some(snapshot.step()));
            }
            Event::Results(_) => {
                status.latest = None;
                if status.contact == Contact::Isolated {
                    status.contact = Contact::Fine;
                }
            }
            Event::Isolation { is_isolated, is_local: true, .. } => {
                status.contact = if *is_isolated { Contact::Isolated } else { Contact::Fine };
            }
            Event::Reconnecting => status.contact = Contact::CutOff,
            Event::NoHostFound => status.contact = Contact::Stranded,
            Event::Reconnected | Event::NewHost { .. } => status.contact = Contact::Fine,
            Event::Planners(planners) => status.planners = Arc::new(planners.clone()),
            Event::Measured(stats) => {
                status.measured_at = Some(Instant::now());
                let before = std::mem::replace(&mut status.stats, stats.clone());
                status.traffic = [
                    stats.bytes_in.saturating_sub(before.bytes_in),
                    stats.bytes_out.saturating_sub(before.bytes_out),
                ];
                status.recording =
                    self.keeping.as_ref().and_then(|it| it.black_box.path()).map(PathBuf::from);
            }
            _ => {}
        }
        if !self.stage.keeps_news {
            return;
        }
        if let Event::Stepped(stepped) = event {
            posted.post(News::Turn(stepped.turn.clone()));
            journal::take_news().into_iter().for_each(|line| posted.post(News::Told(line)));
        }
        if let Event::PartialTurn(turn) = event {
            posted.post(News::Turn(turn.clone()));
        }
        // Somebody who plays alone knows who has paused.
        let line = line.filter(|_| !posted.status.is_solo);
        news(event, line).into_iter().for_each(|news| posted.post(news));
    }
}

/// `line` is what a terminal is told of it.
fn news(event: &Event<SpaceWar>, line: Option<String>) -> Option<News> {
    Some(match event {
        Event::Chat { name, text, to_team, .. } => {
            News::Chat { name: name.clone(), text: text.clone(), to_team: *to_team }
        }
        Event::Signal { name, data, .. } => {
            News::Ping { name: name.clone(), place: Place::from_bytes(data).ok()? }
        }
        Event::Rejected { reason, .. } => News::Refused(reason.to_string()),
        Event::Denied { reason, .. } => News::Denied(reason.to_string()),
        // A window has screens for these.
        Event::Lobby(lobby) if lobby.stage == Stage::Lobby => return None,
        Event::Isolation { is_isolated: true, is_local: true, .. } => return None,
        Event::Loaded { .. } | Event::Reconnecting | Event::NoHostFound => return None,
        _ => News::Told(line?),
    })
}
