//! A file from before a change of rules.

use phalanx_engine::{
    Admitted, Authority, CommandCtx, Frame, Game, Origin, Pace, Refusal, TickCtx, Workers,
};
use phalanx_qa::hunt::Hunt;

use super::{case, record};

/// A game that counts in strides of its rules version.
#[derive(Clone)]
struct Counting<const RULES: u32>;

impl<const RULES: u32> Game for Counting<RULES> {
    const NAME: &'static str = "counting";
    const RULES_VERSION: u32 = RULES;
    const STEPS_PER_SECOND: u32 = 10;

    type World = u32;
    type Command = ();
    type Setup = ();
    type Scratch = ();

    fn create(&self, _: &mut CommandCtx, (): &()) -> Result<u32, Refusal> {
        Ok(0)
    }

    fn validate(&self, _: &u32) -> Result<(), Refusal> {
        Ok(())
    }

    fn seats(&self, _: &u32) -> Vec<String> {
        Vec::new()
    }

    fn admit(&self, _: &u32, _: Origin, (): ()) -> Result<Admitted<()>, Refusal> {
        Ok(Admitted::new((), 0))
    }

    fn execute(&self, _: &mut CommandCtx, _: &mut u32, (): ()) -> Result<(), Refusal> {
        Ok(())
    }

    fn tick(&self, _: &mut TickCtx<'_, Self>, count: &mut u32, (): &mut ()) {
        *count += RULES;
    }
}

#[test]
fn it_is_rerun_without_being_asked() {
    let folder = tempfile::tempdir().unwrap();
    let start = Frame::create(&Counting::<1>, &(), 0).unwrap();
    let host = Authority::new(Counting::<1>, start.into(), Workers::new(1), Pace::Inline);
    let path = record(host, 5, folder.path().join("old.replay"));
    assert!(!case(&Hunt::new(|| Counting::<1>), &path).rerun);
    let today = case(&Hunt::new(|| Counting::<2>), &path);
    assert!(today.rerun && today.findings.is_empty(), "{today:?}");
}
