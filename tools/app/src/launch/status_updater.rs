//! What each event changes in the status and the news of a session.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use phalanx_engine::Game;
use phalanx_engine::files::Repair;
use phalanx_netplay::{Event, Stage};

use crate::narration;
use crate::session::{Contact, News, Shared, Status};
use crate::stopwatch::Stopwatch;

pub(super) fn update_status<G: Game>(
    status: &mut Status<G>,
    event: &Event<G>,
    stopwatch: Option<&mut Stopwatch>,
    recording: Option<&Path>,
) {
    match event {
        Event::Admitted { name, .. } => status.name = Some(name.clone()),
        Event::Progress { bytes, total, .. } => status.progress = Some((*bytes, *total)),
        Event::Loaded { snapshot, is_view, .. } => {
            status.remarks = is_view.then(Arc::default);
            (status.latest, status.repaired_step, status.progress) =
                (Some(snapshot.clone()), None, None);
            status.loads += 1;
        }
        Event::Stepped(stepped) => {
            status.latest = Some(stepped.snapshot.clone());
            status.steps += 1;
            if let Some(phases) = stopwatch.and_then(Stopwatch::note_step) {
                status.phases = phases;
            }
        }
        Event::Viewed { snapshot, remarks, is_scope_changing, .. } => {
            // The first view after a locally simulated step may not follow from that step, so
            // it is marked as a jump.
            if *is_scope_changing || !status.is_streaming() {
                status.repaired_step = Some(snapshot.step());
            }
            status.remarks = Some(remarks.clone());
            status.latest = Some(snapshot.clone());
        }
        Event::Skipped { snapshot, .. }
        | Event::Reloaded { snapshot, .. }
        | Event::Repaired { rewritten: Some(Repair { latest: snapshot, .. }), .. } => {
            (status.latest, status.repaired_step) = (Some(snapshot.clone()), Some(snapshot.step()));
        }
        Event::Results(_) => {
            status.latest = None;
            if status.contact == Contact::Isolated {
                status.contact = Contact::Connected;
            }
        }
        Event::Isolation { is_isolated, is_local: true, .. } => {
            status.contact = if *is_isolated { Contact::Isolated } else { Contact::Connected };
        }
        Event::Reconnecting => status.contact = Contact::Reconnecting,
        Event::NoHostFound => status.contact = Contact::NoHostFound,
        Event::Reconnected => status.contact = Contact::Connected,
        Event::NewHost { address, .. } => {
            status.contact = Contact::Connected;
            address.iter().for_each(|address| status.host_address = Some(address.to_string()));
        }
        Event::Planners(planners) => status.planners = Arc::new(planners.clone()),
        Event::Measured(stats) => {
            status.measured_at = Some(Instant::now());
            let before = std::mem::replace(&mut status.stats, stats.clone());
            status.traffic = [
                stats.bytes_in.saturating_sub(before.bytes_in),
                stats.bytes_out.saturating_sub(before.bytes_out),
            ];
            status.recording = recording.map(PathBuf::from);
        }
        _ => {}
    }
}

/// `line` is the event's narration, and `messages` are the app's own.
pub(super) fn post_news<G: Game>(
    shared: &mut Shared<G>,
    event: &Event<G>,
    line: Option<String>,
    messages: Vec<String>,
) {
    if let Event::Stepped(stepped) = event {
        shared.post(News::Turn(stepped.turn.clone()));
    }
    messages.into_iter().for_each(|line| shared.post(News::Message(line)));
    if let Event::PartialTurn(turn) = event {
        shared.post(News::Turn(turn.clone()));
    }
    let line = line.map(|line| narration::in_game_time(event).unwrap_or(line));
    // A solo player does not need to be told of their own actions, such as a pause.
    let line = line.filter(|_| !shared.status.is_solo);
    news(event, line).into_iter().for_each(|news| shared.post(news));
}

/// Converts an event to news. `line` is the text that a terminal prints for the event.
fn news<G: Game>(event: &Event<G>, line: Option<String>) -> Option<News> {
    Some(match event {
        Event::Chat { name, text, to_team, .. } => {
            News::Chat { name: name.clone(), text: text.clone(), to_team: *to_team }
        }
        Event::Signal { name, data, .. } => News::Signal { name: name.clone(), data: data.clone() },
        Event::Rejected { reason, .. } => News::Refused(reason.to_string()),
        Event::Denied { reason, .. } => News::Denied(reason.to_string()),
        // A window shows these events on screens of their own.
        Event::Lobby(lobby) if lobby.stage == Stage::Lobby => return None,
        Event::Isolation { is_isolated: true, is_local: true, .. } => return None,
        Event::Loaded { .. } | Event::Reconnecting | Event::NoHostFound => return None,
        _ => News::Message(line?),
    })
}
