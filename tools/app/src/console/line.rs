//! Parsing a line that was typed at the console.

use std::path::PathBuf;

use phalanx_engine::GameCommand;
use phalanx_netplay::{Control, Lobby};

use crate::options;

pub(crate) const HELP: &str = "\
TEXT, /say TEXT      say it to everyone       /t TEXT             say it to your team
/who                 list seats and people    /ready, /unready    say whether you are ready
/seat SEAT           take a seat              /spectate           give your seat up
/pause, /resume      stop and start time      /speed X            set the speed
/save [FILE]         save the match           /quit               leave the match
/net                 show network statistics  /alone              go on without the lost players
/resign              give up the match        /resign all         the same, for a shared seat
for the leader:
/scenario NAME       pick what to play        /set OPTION [VALUE] seed, or a game option
/team SEAT [TEAM]    set or clear a team      /move SEAT NAME     move somebody; SEAT may be none
/bot SEAT            let the bot play it      /lend SEAT NAME     let an ally play it
/vacate SEAT         remove the bot or ally   /start, /end        start the match, or end it for all
/kick NAME           remove a player          /ban, /unban NAME   ban a player, or lift the ban
A SEAT is its number or its name.";

#[derive(Debug, PartialEq)]
pub(crate) enum Line {
    Control(Control),
    Command(GameCommand),
    Save(Option<PathBuf>),
    Resign {
        /// Whether to resign also for the other players who share the seat.
        for_all: bool,
    },
    Who,
    Net,
    Help,
    Quit,
    Blank,
    /// A verb that is not built in, and the rest of its line. It may be the game's.
    Other(String, String),
}

impl Line {
    pub(crate) fn parse(line: &str, lobby: &Lobby) -> Result<Self, String> {
        let Some(line) = line.strip_prefix('/') else {
            return Ok(if line.is_empty() {
                Self::Blank
            } else {
                Self::Control(Control::Chat(line.into()))
            });
        };
        let (verb, rest) = split(line);
        let (verb, (first, others)) = (verb.to_lowercase(), split(rest));
        let need = |text: &str, what: &str| match text {
            "" => Err(format!("/{verb} needs {what}; see /help")),
            _ => Ok(text.to_owned()),
        };
        let optional = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        let seat = |text: &str| find_seat(&need(text, "a seat")?, lobby);
        Ok(Self::Control(match verb.as_str() {
            "help" | "?" => return Ok(Self::Help),
            "who" => return Ok(Self::Who),
            "net" => return Ok(Self::Net),
            "quit" => return Ok(Self::Quit),
            "save" => return Ok(Self::Save(optional(rest).map(PathBuf::from))),
            "resign" if rest.is_empty() || rest.eq_ignore_ascii_case("all") => {
                return Ok(Self::Resign { for_all: !rest.is_empty() });
            }
            "resign" => return Err("write /resign, or for a shared seat, /resign all".into()),
            "pause" => return Ok(Self::Command(GameCommand::Pause)),
            "resume" => return Ok(Self::Command(GameCommand::Resume)),
            "speed" => return Ok(Self::Command(GameCommand::Speed(options::speed(rest)?))),
            "say" => Control::Chat(need(rest, "something to say")?),
            "t" => Control::TeamChat(need(rest, "something to say")?),
            "ready" | "unready" => Control::Ready(verb == "ready"),
            "seat" => Control::Sit(Some(seat(rest)?)),
            "spectate" => Control::Sit(None),
            "alone" => Control::GoOnAlone,
            "scenario" => {
                Control::Scenario(need(rest, &format!("one of {}", lobby.scenarios.join(", ")))?)
            }
            "set" => Control::Set(need(first, "an option")?.to_lowercase(), optional(others)),
            "team" => Control::Team(seat(first)?, optional(others)),
            "move" if first.eq_ignore_ascii_case("none") => {
                Control::Place(need(others, "a name")?, None)
            }
            "move" => Control::Place(need(others, "a seat and a name")?, Some(seat(first)?)),
            "bot" => Control::Bot(seat(rest)?),
            "lend" => Control::Lend(seat(first)?, need(others, "a seat and a name")?),
            "vacate" => Control::Vacate(seat(rest)?),
            "start" => Control::Start,
            "end" => Control::End,
            "kick" => Control::Kick(need(rest, "a name")?),
            "ban" => Control::Ban(need(rest, "a name")?),
            "unban" => Control::Unban(need(rest, "a name")?),
            _ => return Ok(Self::Other(verb, rest.into())),
        }))
    }
}

fn split(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(first, rest)| (first, rest.trim()))
}

/// Finds a seat by its number or its name. A number is left for the host to check, because the
/// local copy of the lobby may be out of date.
fn find_seat(text: &str, lobby: &Lobby) -> Result<u16, String> {
    let named =
        (0..).zip(&lobby.seats).find(|(_, seat)| seat.name.to_lowercase() == text.to_lowercase());
    let numbered = text.parse::<u16>().ok().and_then(|number| number.checked_sub(1));
    numbered
        .or(named.map(|(seat, _)| seat))
        .ok_or_else(|| format!("there is no seat {text}; /who lists them"))
}

/// The error for a verb that neither the tools nor the game have.
pub(super) fn unknown(verb: &str, game_help: &str) -> String {
    let verbs = [HELP, game_help]
        .into_iter()
        .flat_map(|help| help.split([' ', ',', '\n']))
        .filter_map(|word| word.strip_prefix('/'));
    match phalanx_text::nearest(verb, verbs) {
        Some(nearest) => format!("there is no /{verb}; did you mean /{nearest}?"),
        None => format!("there is no /{verb}; /help lists the commands"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_as_people_type_them() {
        let parse = |line| Line::parse(line, &Lobby::default());
        for (line, control) in [
            ("gl / hf", Control::Chat("gl / hf".into())),
            ("/KICK  Ada Lovelace", Control::Kick("Ada Lovelace".into())),
            ("/move 2 Ada (2)", Control::Place("Ada (2)".into(), Some(1))),
            ("/move none Ada", Control::Place("Ada".into(), None)),
            ("/team 1", Control::Team(0, None)),
            ("/set Seed 7", Control::Set("seed".into(), Some("7".into()))),
        ] {
            assert_eq!(parse(line), Ok(Line::Control(control)));
        }
        for (line, says) in
            [("/bot", "needs a seat"), ("/resign no", "/resign all"), ("/seat 0", "no seat 0")]
        {
            assert!(parse(line).unwrap_err().contains(says), "{line}");
        }
        assert_eq!(parse("/Plant a b"), Ok(Line::Other("plant".into(), "a b".into())));
        assert!(unknown("strat", "").contains("/start?"));
        assert!(unknown("plnat", "/plant N   plant a tree").contains("/plant?"));
    }

    #[test]
    fn every_command_in_the_help_exists() {
        let verbs = HELP.split([' ', ',', '\n']).filter(|word| word.starts_with('/'));
        let known = verbs.filter(|verb| {
            !matches!(Line::parse(&format!("{verb} 1 x"), &Lobby::default()), Ok(Line::Other(..)))
        });
        assert_eq!(known.count(), HELP.matches('/').count());
    }
}
