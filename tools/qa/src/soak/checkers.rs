//! The invariants of a match. Each checker reads the records on its own.

use std::collections::BTreeSet;
use std::fmt;

use phalanx_engine::{GameCommand, Issuer, Stamped};

use super::record::Record;
use super::{Finding, Plan};

/// One promise that a soak watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checker {
    /// Every peer reaches its last step, with no failure, panic or hang.
    Ending,
    /// All peers agree outside desyncs and, once repaired, on every step.
    Agreement,
    /// Each command and each request runs exactly once.
    Commands,
    /// No key is granted twice.
    Keys,
    /// No desync and no repair happens without an injected fault.
    FalseAlarm,
    /// Each injected fault is noticed on its step, and repaired.
    Repair,
    /// A player keeps their seat through drops, restarts and changes of host.
    Seats,
}

type Verdict = Result<(), String>;

struct Case<'a> {
    plan: &'a Plan,
    records: &'a [Record],
    /// Of whoever was the host on each step.
    host: &'a Record,
}

/// Runs every checker. The host's record is the first.
pub(super) fn check(plan: &Plan, records: &[Record]) -> Vec<Finding> {
    let case = &Case { plan, records, host: &Record::of_the_match(records) };
    let each = |first: usize, check: fn(&Case<'_>, usize) -> Verdict| {
        (first..records.len()).try_for_each(|who| {
            check(case, who).map_err(|fault| format!("{} {fault}", plan.peers[who].name))
        })
    };
    let verdicts = [
        (Checker::Ending, each(0, ends_well)),
        (Checker::Agreement, each(1, agrees)),
        (Checker::Commands, run_once(case.host).and_then(|()| each(0, is_heard))),
        (Checker::Keys, keys_are_fresh(case.host)),
        (Checker::FalseAlarm, each(1, alarms_have_causes)),
        (Checker::Repair, each(1, faults_are_repaired)),
        (Checker::Seats, each(1, keeps_its_seat)),
    ];
    let found = |(checker, verdict): (_, Verdict)| Some(Finding::new(checker, verdict.err()?));
    verdicts.into_iter().filter_map(found).collect()
}

macro_rules! ensure {
    ($holds:expr, $($otherwise:tt)+) => {
        if !$holds {
            return Err(format!($($otherwise)+));
        }
    };
}

fn ends_well(Case { plan, records, .. }: &Case<'_>, who: usize) -> Verdict {
    let (Record { failure, last_step, .. }, end) = (&records[who], plan.peers[who].stay.end);
    failure.as_ref().map_or(Ok(()), |failure| Err(format!("failed: {failure}")))?;
    ensure!(*last_step == end || plan.peers[who].is_killed, "ended on step {last_step}, not {end}");
    Ok(())
}

fn agrees(Case { records, host, .. }: &Case<'_>, who: usize) -> Verdict {
    let own = &records[who];
    for step in own.first_step + 1..=own.last_step {
        let expected = host.checksums.get(&step);
        let was_right = own.first_run.get(&step) == expected || own.was_desynced_on(step);
        ensure!(was_right, "differed on step {step}, outside any desync");
        ensure!(own.checksums.get(&step) == expected, "still differs on step {step}");
    }
    // The bytes, in case the checksum is blind to something.
    let is_same = own.last_step != host.last_step || own.last_state == host.last_state;
    ensure!(is_same, "ends with another state than the host");
    Ok(())
}

fn commands(record: &Record) -> impl Iterator<Item = &Stamped> + Clone {
    record.turns.iter().flat_map(|turn| &turn.commands)
}

fn run_once(host: &Record) -> Verdict {
    let mut seen = BTreeSet::new();
    for Stamped { issuer, seq, .. } in commands(host) {
        ensure!(seen.insert((issuer.to_string(), seq)), "number {seq} of {issuer} is sealed twice");
    }
    let answers = commands(host).filter(|it| it.issuer == Issuer::Request).count() as u64;
    let settled = host.requests_settled;
    ensure!(answers == settled, "{settled} requests were settled by {answers} commands");
    let sealed = commands(host).filter(|it| it.command != GameCommand::Void).count() as u64;
    let run = host.commands_run + host.refused.values().sum::<u64>();
    ensure!(sealed == run, "{sealed} commands were sealed, and {run} were run or refused");
    Ok(())
}

fn is_heard(Case { plan, records, host }: &Case<'_>, who: usize) -> Verdict {
    let own = &records[who];
    let expected = host.turns.iter().skip(own.first_step as usize).take(own.turns.len());
    // The last turns of a host that dies may have reached nobody.
    let stood = expected.clone().take_while(|turn| who > 0 || turn.epoch == 0).count();
    let is_same = own.turns.iter().take(stood).eq(expected.take(stood));
    ensure!(
        is_same && (who == 0 || stood == own.turns.len()),
        "ran other turns than the host sealed"
    );
    // A person's commands are counted over both of their processes.
    let lives = || (0..records.len()).filter(|&it| plan.peers[it].name == plan.peers[who].name);
    let given: Vec<_> = lives().flat_map(|life| &records[life].tracers).collect();
    let issuer = own.player.map_or(Issuer::Host, Issuer::Player);
    let sealed =
        commands(host).filter(|it| it.issuer == issuer && (who == 0 || own.player.is_some()));
    let tracers = sealed.clone().map(|it| &it.command).filter(|command| {
        matches!(command, GameCommand::Pause | GameCommand::Resume | GameCommand::Speed(_))
    });
    let (issued, run) = (given.len(), tracers.clone().count());
    ensure!(tracers.eq(given), "issued {issued} tracers; {run} ran, or in another order");
    // Sequence numbers count the bot's commands too. The host's also count its planners'.
    let last = sealed.clone().map(|it| it.seq).max().unwrap_or(0);
    let missing = last as i64 - sealed.count() as i64;
    // Word of a refusal dies with the process that it was on its way to.
    let is_countable = own.player.is_some() && lives().count() == 1;
    ensure!(!is_countable || missing <= own.unadmitted, "lost {missing} commands");
    Ok(())
}

fn keys_are_fresh(host: &Record) -> Verdict {
    let grants = commands(host).map(|it| (u64::from(it.keys.first), u64::from(it.keys.count)));
    let mut grants: Vec<_> = grants.filter(|&(_, count)| count > 0).collect();
    grants.sort_unstable();
    for (&(first, count), &(next, _)) in grants.iter().zip(grants.iter().skip(1)) {
        ensure!(first + count <= next, "key {next} is granted twice");
    }
    Ok(())
}

fn alarms_have_causes(Case { plan, records, .. }: &Case<'_>, who: usize) -> Verdict {
    let (own, faults) = (&records[who], plan.faults_of(who));
    for &(step, _) in &own.episodes {
        ensure!(faults.clone().any(|it| it.acts_on(step)), "desynced on step {step} by itself");
    }
    for &step in &own.repairs {
        ensure!(own.was_desynced_on(step), "was repaired on step {step}, outside any desync");
    }
    let (repairs, planted) = (own.repairs.len(), faults.clone().count());
    let is_fair = repairs <= planted || faults.clone().any(|fault| fault.recurs);
    ensure!(is_fair, "was repaired {repairs} times for {planted} faults");
    Ok(())
}

fn faults_are_repaired(Case { plan, records, .. }: &Case<'_>, who: usize) -> Verdict {
    let own = &records[who];
    for fault in plan.faults_of(who).filter(|fault| own.first_run.contains_key(&fault.step)) {
        let (step, fault) = (fault.step, fault.corruption());
        ensure!(own.was_desynced_on(step), "was not told of {fault} on its step");
    }
    for &(opened, closed) in &own.episodes[own.reloaded_after..] {
        let episode = opened..=closed.unwrap_or(u64::MAX);
        let is_repaired = own.repairs.iter().any(|step| episode.contains(step));
        ensure!(is_repaired, "had no repair for its desync on step {opened}");
    }
    ensure!(!own.desynced, "ended desynced");
    Ok(())
}

fn keeps_its_seat(Case { plan, records, .. }: &Case<'_>, who: usize) -> Verdict {
    let (own, first) = (&records[who], records[plan.peers[who].restarts.unwrap_or(who)].seat);
    ensure!(own.seat.is_some() == plan.peers[who].plays, "was given the seat {:?}", own.seat);
    ensure!([own.seat, own.last_seat] == [first; 2], "did not keep the seat {first:?}");
    Ok(())
}

impl fmt::Display for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ending => "ending",
            Self::Agreement => "agreement",
            Self::Commands => "commands",
            Self::Keys => "keys",
            Self::FalseAlarm => "false alarm",
            Self::Repair => "repair",
            Self::Seats => "seats",
        })
    }
}
