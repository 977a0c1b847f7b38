//! The window, in a build that has one.

#[cfg(not(feature = "window"))]
pub(crate) use absent::*;
#[cfg(feature = "window")]
pub(crate) use present::*;

#[cfg(feature = "window")]
mod present {
    use phalanx_client::Start;
    pub(crate) use phalanx_client::missing_display as missing;
    use phalanx_engine::files::Replay;
    use phalanx_session::{Ended, Fault, Session};
    use phalanx_sim::SpaceWar;

    pub(crate) fn player_name() -> Option<String> {
        Some(phalanx_client::Settings::stored_name())
    }

    pub(crate) fn menu() -> Result<(), Fault> {
        phalanx_client::open(Start::Menu).map(drop).map_err(Fault::Finding)
    }

    /// With `closes`, the window closes when the session ends.
    pub(crate) fn play(session: Session, closes: bool) -> Result<Ended, Fault> {
        let ended = phalanx_client::open(Start::Match { session, closes });
        let ended =
            ended.map_err(|why| Fault::Finding(format!("{why}. --headless needs no window")))?;
        Ok(ended.expect("the window started with a match"))
    }

    pub(crate) fn watch(replay: Replay<SpaceWar>) -> Result<(), Fault> {
        phalanx_client::open(Start::Replay(Box::new(replay))).map(drop).map_err(Fault::Finding)
    }
}

#[cfg(not(feature = "window"))]
mod absent {
    use phalanx_engine::files::Replay;
    use phalanx_session::{Ended, Fault, Session};
    use phalanx_sim::SpaceWar;

    const WHY: &str = "this build has no window: it was made with --no-default-features";

    pub(crate) fn missing() -> Option<&'static str> {
        Some(WHY)
    }

    pub(crate) fn player_name() -> Option<String> {
        None
    }

    pub(crate) fn menu() -> Result<(), Fault> {
        Err(Fault::Finding(WHY.into()))
    }

    pub(crate) fn play(_: Session, _: bool) -> Result<Ended, Fault> {
        Err(Fault::Finding(WHY.into()))
    }

    pub(crate) fn watch(_: Replay<SpaceWar>) -> Result<(), Fault> {
        Err(Fault::Finding(WHY.into()))
    }
}
