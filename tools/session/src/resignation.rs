//! Resigning, for the console and the window.

use phalanx_engine::{GameCommand, State};
use phalanx_sim::{Action, Command};

use crate::{Fault, Session, Status};

/// What the local player would give up by resigning: their own seat, and any that is lent to them.
pub struct Resignation {
    /// The names of those seats' factions.
    pub factions: Vec<String>,
    /// The other people in the player's own seat, who would be defeated too.
    pub sharers: Vec<String>,
    commands: Vec<GameCommand>,
}

impl Resignation {
    /// Fails if the local player has nothing to resign.
    pub fn of(status: &Status) -> Result<Self, Fault> {
        let refuse = |why: &str| Fault::BadInput(why.into());
        let world =
            status.latest.as_ref().ok_or_else(|| refuse("no match is being played"))?.world();
        let (member, own) = (status.member().and_then(|member| Some((member, member.seat?))))
            .ok_or_else(|| refuse("you have no seat, so you have nothing to resign"))?;
        let (mut factions, mut commands, mut refusal) = (Vec::new(), Vec::new(), None);
        for &seat in member.lent.iter().chain([&own]) {
            let Some(faction) = world.seats().nth(seat.into()) else { continue };
            if let Err(why) = world.check_resign(faction.key()) {
                refusal = Some(why);
                continue;
            }
            let command = Command::Act { faction: faction.key(), action: Action::Resign };
            commands.push(GameCommand::PlayFor(seat, command.to_bytes()));
            factions.push(faction.name().to_owned());
        }
        if let Some(why) = refusal.filter(|_| commands.is_empty()) {
            return Err(refuse(&why.to_string()));
        }
        let others = status.lobby.members.iter().filter(|it| it.name != member.name);
        let sharers = others.filter(|it| it.seat == Some(own)).map(|it| it.name.clone()).collect();
        Ok(Self { factions, sharers, commands })
    }

    /// Sends it to the host.
    pub fn issue(self, session: &Session) -> Result<(), Fault> {
        self.commands.into_iter().try_for_each(|command| session.issue(command))
    }
}
