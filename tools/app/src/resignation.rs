//! Resigning, for the console and the window.

use phalanx_engine::{Game, GameCommand, State};

use crate::app::App;
use crate::error::Error;
use crate::session::{Session, Status};

/// What the local player would give up by resigning: their own seat, and any that is lent to them.
pub struct Resignation {
    /// The names of those seats' factions.
    pub factions: Vec<String>,
    /// The other people in the player's own seat, who would be defeated too.
    pub sharers: Vec<String>,
    commands: Vec<GameCommand>,
}

impl Resignation {
    /// Works out what the local player would resign. Fails if they have nothing to resign.
    pub fn of<A: App>(app: &A, status: &Status<A::Game>) -> Result<Self, Error> {
        let refuse = |why: &str| Error::BadInput(why.into());
        let world =
            status.latest.as_ref().ok_or_else(|| refuse("no match is being played"))?.world();
        let (member, own) = (status.member().and_then(|member| Some((member, member.seat?))))
            .ok_or_else(|| refuse("you have no seat, so you have nothing to resign"))?;
        let (mut factions, mut commands, mut refusal) = (Vec::new(), Vec::new(), None);
        let names = app.game().seats(world);
        for &seat in member.lent.iter().chain([&own]) {
            match A::resign(world, seat) {
                Ok(command) => {
                    commands.push(GameCommand::PlayFor(seat, command.to_bytes()));
                    factions.extend(names.get(usize::from(seat)).cloned());
                }
                Err(why) => refusal = Some(why),
            }
        }
        if let Some(why) = refusal.filter(|_| commands.is_empty()) {
            return Err(refuse(&why.to_string()));
        }
        let others = status.lobby.members.iter().filter(|it| it.name != member.name);
        let sharers = others.filter(|it| it.seat == Some(own)).map(|it| it.name.clone()).collect();
        Ok(Self { factions, sharers, commands })
    }

    /// Sends the resignation to the host.
    pub fn issue<G: Game>(self, session: &Session<G>) -> Result<(), Error> {
        self.commands.into_iter().try_for_each(|command| session.issue(command))
    }
}
