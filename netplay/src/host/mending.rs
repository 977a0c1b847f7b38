//! The host's side of a repair. It never waits for one: the slow parts run as errands.

use std::time::Duration;

use phalanx_engine::{Checksum, Game, codec};

use super::Host;
use super::attempt::{Attempt, Move};
use super::links::{Member, Remote, Standing};
use super::ward::Change;
use crate::case::Case;
use crate::channel::Channel;
use crate::message::{Mending, Pin, REPAIR_TIMEOUT, ToClient, seal_patch};
use crate::text::printable;
use crate::{Event, LinkId, Output, Parcel};

/// How many clients are repaired at once. Each attempt holds an encoded copy of the state.
const MAX_ATTEMPTS: usize = 4;

fn member_of<G: Game>(remote: Option<&mut Remote<G>>) -> Option<(&mut Channel, &mut Member<G>)> {
    match remote? {
        Remote { channel, standing: Standing::Member(member) } => Some((channel, member)),
        _ => None,
    }
}

impl<G: Game> Host<G> {
    pub(super) fn hear_report(
        &mut self,
        link: LinkId,
        step: u64,
        checksum: Checksum,
    ) -> Result<(), String> {
        let Some((channel, member)) = member_of(self.remotes.get_mut(&link)) else { return Ok(()) };
        let verdict = member.judge.report(&self.roots, step, checksum)?;
        let name = || member.name.clone();
        match member.ward.note(verdict) {
            Some(Change::Opened { with_report }) => {
                if with_report {
                    let client = (member.name.as_str(), member.ward.build.clone());
                    member.ward.case =
                        Some(Case::open(&self.history, verdict, self.build.clone(), client));
                }
                self.stats.desyncs += 1;
                self.events.push_back(verdict.event(name()));
                channel.send(&ToClient::Desync {
                    verdict,
                    report: with_report.then(|| self.build.clone()),
                });
            }
            Some(Change::Closed) => {
                self.events.push_back(verdict.event(name()));
                channel.send(&ToClient::Agreed(verdict));
            }
            None => {}
        }
        Ok(())
    }

    pub(super) fn hear_mending(
        &mut self,
        now: Duration,
        link: LinkId,
        round: u32,
        news: Mending,
    ) -> Result<(), String> {
        let Some((channel, member)) = member_of(self.remotes.get_mut(&link)) else { return Ok(()) };
        let Member { name, ward, judge, progress_at, .. } = member;
        let Some(attempt) = ward.attempt.as_mut().filter(|attempt| attempt.round == round) else {
            // A client that patched a round given up on is now reporting steps over again.
            return if matches!(news, Mending::Patched) && ward.repairs {
                Err("it was patched too late".into())
            } else {
                Ok(())
            };
        };
        match news {
            Mending::Answers(answers) => {
                attempt.bytes += codec::encode(&answers).len() as u64;
                if !attempt.hear(answers, self.authority.pace()) {
                    return Err("it answered what was not asked".into());
                }
            }
            Mending::Evidence(differences) => {
                ward.symptom =
                    differences.first.first().map(|first| printable(&first.path.to_string()));
                if let Some(mut case) = ward.case.take() {
                    case.add_evidence(&self.history, attempt.step, differences);
                    self.events.push_back(case.close());
                }
            }
            Mending::Failed(reason) => {
                tracing::info!("a repair of {name} failed: {}", printable(&reason));
                self.stats.repair_bytes += ward.fail(now);
            }
            Mending::Patched => {
                let attempt = ward
                    .attempt
                    .take()
                    .filter(Attempt::is_sent)
                    .ok_or("it was patched too soon")?;
                // A client that sent no evidence must not be asked for it for ever.
                self.events.extend(ward.case.take().map(Case::close));
                *progress_at = now;
                let chronic = ward.succeed(now, &attempt, judge.last());
                if ward.repairs {
                    judge.rewind(attempt.step);
                    self.stats.repairs += 1;
                    self.stats.repair_bytes += attempt.bytes;
                    let (step, bytes) = (attempt.step, attempt.bytes);
                    self.events.push_back(Event::Repaired {
                        name: name.clone(),
                        step,
                        bytes,
                        rewritten: None,
                    });
                }
                if chronic {
                    channel.send(&ToClient::Diagnosis(ward.symptom.clone()));
                    self.events.push_back(Event::Diagnosis {
                        name: name.clone(),
                        field: ward.symptom.clone(),
                    });
                }
            }
        }
        Ok(())
    }

    /// Starts a client's next attempt if it is due, and moves the present one on.
    pub(super) fn mend(&mut self, now: Duration, link: LinkId) {
        self.start_attempt(now, link);
        let Some((channel, Member { ward, .. })) = member_of(self.remotes.get_mut(&link)) else {
            return;
        };
        let Some(attempt) = &mut ward.attempt else { return };
        match attempt.poll() {
            Some(Move::Ask(questions)) => {
                let message = codec::encode(&ToClient::Ask { round: attempt.round, questions });
                attempt.bytes += message.len() as u64;
                channel.send_encoded(&message);
            }
            Some(Move::Send(patch)) => {
                let parcel = seal_patch(attempt.round, &patch);
                attempt.bytes += parcel.len() as u64;
                self.stats.bytes_out += parcel.len() as u64;
                self.outputs.push_back(Output::Parcel(link, Parcel::new(|| parcel)));
            }
            Some(Move::GiveUp) => self.stats.repair_bytes += ward.fail(now),
            None if now >= attempt.since + REPAIR_TIMEOUT => {
                self.close(link, &format!("it did not finish a repair in {REPAIR_TIMEOUT:?}"));
            }
            None => {}
        }
    }

    fn start_attempt(&mut self, now: Duration, link: LinkId) {
        let busy = self.members().filter(|member| member.ward.attempt.is_some()).count();
        let end =
            self.remotes.get(&link).and_then(Remote::member).and_then(|member| self.end_of(member));
        let latest = self.authority.simulation().snapshot();
        let Some((channel, member)) = member_of(self.remotes.get_mut(&link)) else { return };
        // A client that is nearing its end is repaired once, when it is there.
        if busy >= MAX_ATTEMPTS || end.is_some_and(|end| !member.judge.has_judged(end)) {
            return;
        }
        let Some(plan) = member.ward.plan(now, end.is_some()) else { return };
        // The latest step always serves: the client hears of it before any later turn.
        let earliest = self.history.state(plan.bad_since).filter(|_| plan.go_back);
        let Some(state) = earliest.or(self.history.state(end.unwrap_or(latest.step()))) else {
            return;
        };
        let checksums = self.roots.between(plan.bad_since, state.step());
        let pin =
            Pin { round: plan.round, step: state.step(), checksums, apply: member.ward.repairs };
        let message = codec::encode(&ToClient::Pin(pin));
        channel.send_encoded(&message);
        let mut attempt =
            Attempt::start(now, plan.round, state.clone(), plan.blind, self.authority.pace());
        attempt.bytes = message.len() as u64;
        member.ward.attempt = Some(attempt);
        member.progress_at = now;
    }
}
