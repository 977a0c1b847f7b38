//! The invariants of a match. Each checker reads the records on its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use phalanx_engine::{Checksum, GameCommand, Issuer, Turn, TurnCommand};

use super::plan::Plan;
use super::record::Record;

/// An invariant that a soak test checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checker {
    /// Every peer reaches its last step or the win, with no failure, panic or hang. If a disruption
    /// does not end in time, a peer may instead report that it was cut off.
    Ending,
    /// All peers agree outside desyncs and, once repaired, on every step.
    Agreement,
    /// Each command and each request runs exactly once.
    Commands,
    /// No key is granted twice.
    Keys,
    /// No desync and no repair happens without an injected fault.
    Determinism,
    /// Each injected fault is noticed on its step, and repaired.
    Repair,
    /// A player keeps their seat through drops, restarts and changes of host.
    Seats,
    /// No two peers report different results of one match as a success.
    Results,
    /// Fresh processes, which start cold in the middle of the match, agree with the host.
    Processes,
}

/// An invariant that a match violated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The checker that found the violation.
    pub checker: Checker,
    /// A description of the first violation.
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} checker: {}", self.checker, self.message)
    }
}

type Verdict = Result<(), String>;

/// A finished match, with all that the checkers read.
struct Match<'a> {
    plan: &'a Plan,
    records: &'a [Record],
    /// The combined record of whichever peer was the host on each step.
    host: &'a Record,
}

impl Match<'_> {
    /// The checksums that the first host had for a step before it repaired itself.
    fn wrong_checksums(&self, step: u64) -> Vec<Checksum> {
        let every = self.records[0].every_checksum.get(&step).into_iter().flatten();
        every.copied().filter(|it| Some(it) != self.host.checksums.get(&step)).collect()
    }

    /// Returns the commands in a peer's turns, except the answers to requests that may have existed
    /// only in a host's corrupted state. Such an answer does nothing, so its sequence number and
    /// its keys are used again.
    fn real_commands<'a>(&self, record: &'a Record) -> Vec<&'a TurnCommand> {
        let may_be_wrong = |step| {
            self.plan.has_faults()
                && (!self.plan.disruptions.is_empty() || !self.wrong_checksums(step).is_empty())
        };
        let of_turn = |turn: &'a Turn| {
            let may_be_wrong = may_be_wrong(turn.step - 1);
            turn.commands.iter().filter(move |it| it.issuer != Issuer::Request || !may_be_wrong)
        };
        record.turns.iter().flat_map(of_turn).collect()
    }

    /// Whether a client may have received a corrupted state from the host: when joining, when
    /// skipping ahead, or as a repair patch.
    fn may_inherit_a_fault(&self, who: usize) -> bool {
        let own = &self.records[who];
        let is_sent_states = own.stats.steps_skipped > 0 || !self.plan.peers[who].faults.is_empty();
        self.plan.peers[0].faults.iter().any(|it| is_sent_states || it.step <= own.first_step)
    }
}

/// Runs every checker. The host's record is the first.
pub(super) fn check(plan: &Plan, records: &[Record]) -> Vec<Finding> {
    let all = &Match { plan, records, host: &Record::of_the_match(records) };
    let each = |first: usize, check: fn(&Match<'_>, usize) -> Verdict| {
        (first..records.len()).try_for_each(|who| {
            check(all, who).map_err(|fault| format!("{} {fault}", plan.peers[who].name))
        })
    };
    let mut verdicts = vec![(Checker::Results, each(0, shares_its_result))];
    if plan.disruptions.is_empty() {
        verdicts.extend([
            (Checker::Ending, each(0, ends_well)),
            (Checker::Agreement, each(1, agrees)),
            (Checker::Commands, run_once(all).and_then(|()| each(0, own_commands_ran))),
            (Checker::Keys, keys_are_unique(all, all.host)),
            (Checker::Determinism, each(0, alarms_have_causes)),
            (Checker::Repair, host_repairs_itself(all).and_then(|()| each(1, faults_are_repaired))),
            (Checker::Seats, each(1, keeps_its_seat)),
        ]);
    } else {
        let has_faults = plan.has_faults();
        verdicts.extend([
            (Checker::Ending, each(0, recovers)),
            (Checker::Keys, records.iter().try_for_each(|it| keys_are_unique(all, it))),
            (Checker::Determinism, if has_faults { Ok(()) } else { each(0, alarms_have_causes) }),
        ]);
    }
    let found =
        |(checker, verdict): (_, Verdict)| Some(Finding { checker, message: verdict.err()? });
    verdicts.into_iter().filter_map(found).collect()
}

macro_rules! ensure {
    ($holds:expr, $($otherwise:tt)+) => {
        if !$holds {
            return Err(format!($($otherwise)+));
        }
    };
}

fn ends_well(Match { plan, records, .. }: &Match<'_>, who: usize) -> Verdict {
    let (Record { failure, last_step, is_won, .. }, peer) = (&records[who], &plan.peers[who]);
    let stays = peer.stay.end == plan.steps;
    let end = if stays { plan.last_step } else { peer.stay.end };
    failure.as_ref().map_or(Ok(()), |failure| Err(format!("failed: {failure}")))?;
    let is_at_end = *last_step == end || stays && *is_won;
    ensure!(is_at_end || peer.is_killed, "ended on step {last_step}, not {end}");
    Ok(())
}

fn recovers(all @ Match { plan, records, .. }: &Match<'_>, who: usize) -> Verdict {
    // A host with no player cannot follow its successor.
    let is_excused = !plan.must_recover || who == 0 && !plan.peers[0].plays;
    match &records[who] {
        Record { was_cut_off: true, .. } if is_excused => Ok(()),
        // A host that quits with no successor ends the match early for everyone.
        Record { failure: None, .. } if !plan.must_recover => Ok(()),
        _ => ends_well(all, who),
    }
}

/// Checks that peers which report success agree on the result. A peer that leaves early is compared
/// with the others as of its own last step.
fn shares_its_result(Match { plan, records, .. }: &Match<'_>, who: usize) -> Verdict {
    let own @ Record { last_step: step, .. } = &records[who];
    for (other, peer) in records.iter().zip(&plan.peers).filter(|(it, _)| it.has_result()) {
        let at_the_end = other.last_checksum.filter(|_| other.last_step == *step);
        // Skip a peer that had a desync, because it may have been repaired only on a later step.
        let on_the_way = other.checksums.get(step).filter(|_| other.episodes.is_empty());
        let theirs = at_the_end.or(on_the_way.copied());
        ensure!(
            !own.has_result() || theirs.is_none_or(|it| Some(it) == own.last_checksum),
            "and {} both report success, and differ on step {step}",
            peer.name
        );
    }
    Ok(())
}

fn agrees(all @ Match { records, host, .. }: &Match<'_>, who: usize) -> Verdict {
    let own = &records[who];
    let is_inherited = |&step: &u64| {
        let matches_corrupt_host = |it: &&BTreeMap<_, _>| {
            it.get(&step).is_some_and(|it| all.wrong_checksums(step).contains(it))
        };
        all.may_inherit_a_fault(who)
            && [&own.first_run, &own.checksums].iter().any(matches_corrupt_host)
    };
    for step in (own.first_step + 1..=own.last_step).filter(|step| !is_inherited(step)) {
        let expected = host.checksums.get(&step);
        let was_right = own.first_run.get(&step) == expected || own.was_desynced_on(step);
        ensure!(was_right, "differed on step {step}, outside any desync");
        ensure!(own.checksums.get(&step) == expected, "still differs on step {step}");
    }
    // Compare the encoded states too, in all the checksum misses something.
    let is_same = own.last_step != host.last_step || own.last_state == host.last_state;
    ensure!(is_same, "ends with another state than the host");
    Ok(())
}

fn commands(record: &Record) -> impl Iterator<Item = &TurnCommand> + Clone {
    record.turns.iter().flat_map(|turn| &turn.commands)
}

fn run_once(all @ Match { records, host, .. }: &Match<'_>) -> Verdict {
    let mut seen = BTreeSet::new();
    for TurnCommand { issuer, seq, .. } in all.real_commands(host) {
        ensure!(seen.insert((issuer.to_string(), seq)), "number {seq} of {issuer} is sealed twice");
    }
    let answers = commands(host).filter(|it| it.issuer == Issuer::Request).count() as u64;
    let settled = host.requests_settled;
    // Commands that a host answered or refused in a corrupted state make the counts unreliable.
    let is_countable = records[0].repairs.is_empty();
    ensure!(
        answers == settled || answers > settled && !is_countable,
        "{settled} requests were settled by {answers} commands"
    );
    let sealed = commands(host).filter(|it| it.command != GameCommand::Void).count() as u64;
    let run = host.commands_run + host.refused.values().sum::<u64>();
    ensure!(
        sealed == run || !is_countable,
        "{sealed} commands were sealed, and {run} were run or refused"
    );
    Ok(())
}

fn own_commands_ran(Match { plan, records, host }: &Match<'_>, who: usize) -> Verdict {
    let own = &records[who];
    let expected = host.turns.iter().skip(own.first_step as usize).take(own.turns.len());
    // The last turns of a host that dies may have reached nobody.
    let kept_turns = expected.clone().take_while(|turn| who > 0 || turn.epoch == 0).count();
    let is_same = own.turns.iter().take(kept_turns).eq(expected.take(kept_turns));
    ensure!(
        is_same && (who == 0 || kept_turns == own.turns.len()),
        "ran other turns than the host sealed"
    );
    // A player who was killed and restarted has two processes, and the commands of both are counted
    // together.
    let processes = || (0..records.len()).filter(|&it| plan.peers[it].name == plan.peers[who].name);
    let given: Vec<_> = processes().flat_map(|process| &records[process].tracers).collect();
    let issuer = own.player.map_or(Issuer::Host, Issuer::Player);
    let sealed =
        commands(host).filter(|it| it.issuer == issuer && (who == 0 || own.player.is_some()));
    let tracers = sealed.clone().map(|it| &it.command).filter(|command| {
        matches!(command, GameCommand::Pause | GameCommand::Resume | GameCommand::Speed(_))
    });
    let (issued, run) = (given.len(), tracers.clone().count());
    // The host refuses a defeated player's tracers, so some of those may be missing.
    let (mut rest, may_lack) = (given.into_iter(), processes().any(|it| records[it].was_defeated));
    let is_in_order = { tracers }.all(|ran| rest.any(|it| it == ran));
    ensure!(
        is_in_order && (run == issued || may_lack),
        "issued {issued} tracers; {run} ran, or in another order"
    );
    // Sequence numbers count the bot's commands too. The host's also count its planners'.
    let last = sealed.clone().map(|it| it.seq).max().unwrap_or(0);
    let missing = last as i64 - sealed.count() as i64;
    // A refusal notice is lost if the process that it was sent to is killed, so the count is
    // unreliable after a restart.
    let is_countable = own.player.is_some() && processes().count() == 1;
    ensure!(!is_countable || missing <= own.unadmitted, "lost {missing} commands");
    Ok(())
}

fn keys_are_unique(all: &Match<'_>, record: &Record) -> Verdict {
    let keys = all.real_commands(record).into_iter().map(|it| &it.keys);
    let grants = keys.map(|keys| (u64::from(keys.first), u64::from(keys.count)));
    let mut grants: Vec<_> = grants.filter(|&(_, count)| count > 0).collect();
    grants.sort_unstable();
    for (&(first, count), &(next, _)) in grants.iter().zip(grants.iter().skip(1)) {
        ensure!(first + count <= next, "key {next} is granted twice");
    }
    Ok(())
}

fn alarms_have_causes(all @ Match { plan, records, .. }: &Match<'_>, who: usize) -> Verdict {
    let (own, faults) = (&records[who], &plan.peers[who].faults);
    let inherited = plan.peers[0].faults.iter().filter(|_| who > 0 && all.may_inherit_a_fault(who));
    let has_cause = |step: u64| {
        faults.iter().any(|it| it.acts_on(step)) || inherited.clone().any(|it| it.step <= step)
    };
    for &(step, _) in &own.episodes {
        ensure!(has_cause(step), "desynced on step {step} by itself");
    }
    for &step in &own.repairs {
        let is_called_for = if who == 0 { has_cause(step) } else { own.was_desynced_on(step) };
        ensure!(is_called_for, "was repaired on step {step}, outside any desync");
    }
    let mut causes = faults.iter().chain(inherited);
    let (repairs, planted) = (own.repairs.len(), causes.clone().count());
    let is_fair = repairs <= planted || causes.any(|fault| fault.recurs);
    ensure!(is_fair, "was repaired {repairs} times for {planted} faults");
    Ok(())
}

/// Checks that a fault on the host is undone on the host, provided that an uncorrupted client has
/// run that step.
fn host_repairs_itself(all @ Match { plan, records, .. }: &Match<'_>) -> Verdict {
    let Record { first_run, checksums, .. } = &records[0];
    for fault in &plan.peers[0].faults {
        let (step, fault) = (&fault.step, fault.corruption());
        let saw_it =
            |who: usize| !all.may_inherit_a_fault(who) && records[who].first_run.contains_key(step);
        let is_undone = first_run.get(step) != checksums.get(step);
        ensure!(is_undone || !(1..records.len()).any(saw_it), "the host kept its fault {fault}");
    }
    Ok(())
}

fn faults_are_repaired(Match { plan, records, .. }: &Match<'_>, who: usize) -> Verdict {
    let own = &records[who];
    for fault in
        plan.peers[who].faults.iter().filter(|fault| own.first_run.contains_key(&fault.step))
    {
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

fn keeps_its_seat(Match { plan, records, .. }: &Match<'_>, who: usize) -> Verdict {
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
            Self::Determinism => "determinism",
            Self::Repair => "repair",
            Self::Seats => "seats",
            Self::Results => "results",
            Self::Processes => "processes",
        })
    }
}
