//! The plan of a siege, as a scenario writes it.

use phalanx_engine::{Refusal, State};
use phalanx_sim::limits::{check_name, check_text};
use phalanx_sim::{Rules, within};

/// The most phases, and the most goals and attacks in one.
const MAX_ENTRIES: usize = 16;

/// A besieging faction's settings.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The percentage that scales its attacks, and what is added to that for each player after the
    /// first.
    pub(super) might: u16,
    pub(super) per_player: u16,
    /// The seed makes each attack larger or smaller by up to this percentage.
    pub(super) variation: u8,
    /// The seconds by which an attack is announced in advance.
    pub(super) warning: u16,
    pub(super) phases: Vec<Phase>,
}

#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Phase {
    pub(super) title: String,
    pub(super) seconds: u16,
    pub(super) goals: Vec<Goal>,
    pub(super) attacks: Vec<Attack>,
}

/// Something that the players are to have done by the end of its phase.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Goal {
    pub(super) name: String,
    pub(super) text: String,
    pub(super) planet: String,
    /// The type of the besiegers' ships to destroy at the planet. With none, the players are to hold
    /// the planet.
    pub(super) destroy: Option<String>,
    /// Whether the players lose if they fail.
    pub(super) required: bool,
}

#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Attack {
    /// The seconds into its phase at which it sets out.
    pub(super) at: u16,
    /// The ways that it can take. The seed picks one.
    pub(super) ways: Vec<Way>,
    pub(super) ships: u32,
    /// The name of a goal that calls it off, if that has been met.
    pub(super) unless: Option<String>,
}

#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Way {
    pub(super) from: String,
    pub(super) to: String,
}

impl Settings {
    pub(super) fn check(&self, rules: &Rules) -> Result<(), Refusal> {
        within("might", self.might, 1..=10_000)?;
        within("variation", self.variation, 0..=100)?;
        within("the count of phases", self.phases.len(), 0..=MAX_ENTRIES)?;
        for Phase { title, seconds, goals, attacks } in &self.phases {
            check_text(title).and(within("seconds", *seconds, 1..=36_000))?;
            within("the count of goals", goals.len(), 0..=MAX_ENTRIES)?;
            within("the count of attacks", attacks.len(), 0..=MAX_ENTRIES)?;
            for Goal { name, text, destroy, .. } in goals {
                check_name(name).and(check_text(text))?;
                destroy.iter().try_for_each(|ship| rules.require(ship).map(drop))?;
                if name == super::goals::PHASE {
                    return Err(Refusal::invalid(format!("a goal cannot be called {name}")));
                }
                if self.goals().filter(|it| it.name == *name).count() > 1 {
                    return Err(Refusal::invalid(format!("two goals are called {name}")));
                }
            }
            for Attack { at, ways, unless, .. } in attacks {
                within("at", *at, 0..=*seconds)?;
                within("the count of ways", ways.len(), 1..=MAX_ENTRIES)?;
                if let Some(name) =
                    unless.as_ref().filter(|&it| self.goals().all(|goal| goal.name != *it))
                {
                    return Err(Refusal::invalid(format!("no goal is called {name}")));
                }
            }
        }
        Ok(())
    }

    pub(super) fn goals(&self) -> impl Iterator<Item = &Goal> {
        self.phases.iter().flat_map(|phase| &phase.goals)
    }

    /// Each phase, with the seconds at which it starts and ends.
    pub(super) fn timetable(&self) -> impl Iterator<Item = (&Phase, std::ops::Range<u64>)> {
        self.phases.iter().scan(0, |end, phase| {
            let start = std::mem::replace(end, *end + u64::from(phase.seconds));
            Some((phase, start..*end))
        })
    }
}
