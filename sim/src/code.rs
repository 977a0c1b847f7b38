//! The registry of faction kinds and behaviours: the built-in ones, and those from mods' scripts.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_engine::state::Dynamic;
use phalanx_engine::{Checksum, HashTree, Planner, Refusal};

use crate::behaviour::AnyBehaviour;
use crate::faction::{self, AnyFaction};
use crate::{Behaviour, BehaviourSpec, Faction, Mods, PLAYER, Rules, Script, World};

/// The rules of the space war, with the kinds of faction and the behaviours that it knows.
#[derive(Clone, Default)]
pub struct SpaceWar {
    kinds: BTreeMap<Arc<str>, Kind>,
    /// Each behaviour's code and default settings, by name.
    behaviours: BTreeMap<Arc<str>, (Arc<dyn AnyBehaviour>, Dynamic)>,
    interpreter: Option<Arc<dyn AnyInterpreter>>,
}

#[derive(Clone)]
struct Kind {
    code: Arc<dyn AnyFaction>,
    settings: Dynamic,
    data: Dynamic,
}

/// Compiles [scripts](Script) into factions and behaviours. It is called on every tick, so it
/// should cache what it has compiled. The compiled code must behave identically on every peer, even
/// for a malicious script.
pub trait Interpreter: Send + Sync + 'static {
    /// Runs a kind of faction.
    type Faction: Faction<Settings = Dynamic, Data = Dynamic, Shared = Dynamic>;
    /// Runs a behaviour.
    type Behaviour: Behaviour<Settings = Dynamic>;

    /// Compiles a script into a kind of faction, or returns why it cannot.
    fn faction(&self, script: &Arc<Script>) -> Result<Self::Faction, Refusal>;

    /// Compiles a script into a behaviour, or returns why it cannot.
    fn behaviour(&self, script: &Arc<Script>) -> Result<Self::Behaviour, Refusal>;

    /// Is told that `count` calls of a script's hooks did not fit in the
    /// [queue](crate::limits::MAX_WAITING_CALLS) of the planet or the faction named `queue`.
    fn report_dropped(&self, _script: &Script, _step: u64, _queue: &str, _count: u64) {}
}

trait AnyInterpreter: Send + Sync {
    fn add(&self, script: &Arc<Script>, game: &mut SpaceWar) -> Result<(), Refusal>;
    fn report_dropped(&self, script: &Script, step: u64, queue: &str, count: u64);
}

impl<I: Interpreter> AnyInterpreter for I {
    fn report_dropped(&self, script: &Script, step: u64, queue: &str, count: u64) {
        Interpreter::report_dropped(self, script, step, queue, count);
    }

    fn add(&self, script: &Arc<Script>, game: &mut SpaceWar) -> Result<(), Refusal> {
        let (name, settings) = (&*script.name, script.settings.clone());
        if script.is_behaviour {
            game.behaviours.insert(name.into(), (Arc::new(self.behaviour(script)?), settings));
        } else {
            let (code, data) = (Arc::new(self.faction(script)?), script.data.clone());
            game.kinds.insert(name.into(), Kind { code, settings, data });
        }
        Ok(())
    }
}

impl SpaceWar {
    /// The game with no kind of faction but players.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a kind of faction, which scenarios can then name.
    ///
    /// # Panics
    /// If its name is taken.
    #[must_use]
    pub fn with_faction<F: Faction>(mut self, faction: F) -> Self {
        assert!(
            !self.kinds().any(|kind| kind == F::KIND),
            "two faction kinds are named {:?}",
            F::KIND
        );
        let (settings, data) =
            (Dynamic::of(&F::Settings::default()), Dynamic::of(&F::Data::default()));
        self.kinds.insert(F::KIND.into(), Kind { code: Arc::new(faction), settings, data });
        self
    }

    /// Adds a behaviour, which ship types can then name.
    ///
    /// # Panics
    /// If its name is taken.
    #[must_use]
    pub fn with_behaviour<B: Behaviour>(mut self, behaviour: B) -> Self {
        let settings = Dynamic::of(&B::Settings::default());
        let known = self.behaviours.insert(B::NAME.into(), (Arc::new(behaviour), settings));
        assert!(known.is_none(), "two behaviours are named {:?}", B::NAME);
        self
    }

    /// Sets the interpreter that runs mods' scripts, replacing any earlier one.
    #[must_use]
    pub fn with_interpreter(self, interpreter: impl Interpreter) -> Self {
        Self { interpreter: Some(Arc::new(interpreter)), ..self }
    }

    /// Returns this game with the faction kinds and behaviours of `mods` added, for lookups. Play a
    /// match with the original game, because the mods are part of the match's state.
    ///
    /// A script hides built-in code of the same name, so that a stored match goes on after a later
    /// release has taken that name.
    pub fn with_mods(&self, mods: &Mods) -> Result<Cow<'_, Self>, Refusal> {
        let mut game = Cow::Borrowed(self);
        for (place, script) in mods.scripts.iter().enumerate() {
            let (name, is_behaviour) = (&script.name, script.is_behaviour);
            let mut earlier = mods.scripts[..place].iter();
            if earlier.any(|it| it.name == *name && it.is_behaviour == is_behaviour)
                || !is_behaviour && name == PLAYER
            {
                let problem = format!("a script has the name {name:?}, which is taken");
                return Err(Refusal::invalid(problem));
            }
            let none =
                || Refusal::not_found(format!("this build cannot run the mod {:?}", script.pack));
            self.interpreter.as_ref().ok_or_else(none)?.add(script, game.to_mut())?;
        }
        Ok(game)
    }

    pub(crate) fn running(&self, world: &World) -> Cow<'_, Self> {
        self.with_mods(&world.rules.mods).expect("a world's scripts are checked when it is loaded")
    }

    /// The names that a faction's `kind` can have.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        std::iter::once(PLAYER).chain(self.kinds.keys().map(|name| &**name))
    }

    /// The names of its behaviours.
    pub fn behaviours(&self) -> impl Iterator<Item = &str> {
        self.behaviours.keys().map(|name| &**name)
    }

    /// The default settings of a kind of faction, which tell a loader their shape.
    pub fn faction_settings(&self, kind: &str) -> Option<Dynamic> {
        self.kinds.get(kind).map(|kind| kind.settings.clone())
    }

    /// The default settings of a behaviour, which tell a loader their shape.
    pub fn behaviour_settings(&self, name: &str) -> Option<Dynamic> {
        self.behaviours.get(name).map(|(_, settings)| settings.clone())
    }

    /// Refuses settings that a kind of faction cannot work with.
    pub fn check_faction_settings(
        &self,
        rules: &Rules,
        kind: &str,
        settings: &Dynamic,
    ) -> Result<(), Refusal> {
        self.kind(kind)?.map_or(Ok(()), |code| code.check_settings(rules, settings))
    }

    /// Refuses a behaviour spec whose behaviour is unknown, or cannot work with its settings.
    pub fn check_behaviour_spec(
        &self,
        rules: &Rules,
        behaviour_spec: &BehaviourSpec,
    ) -> Result<(), Refusal> {
        self.behaviour(&behaviour_spec.behaviour)?.1.check(rules, behaviour_spec)
    }

    /// The planners for the host to run: one for each kind of faction, and one for all scripts.
    pub fn faction_planners(&self) -> Vec<Box<dyn Planner<Self>>> {
        let scripts = self.interpreter.as_ref().map(|_| faction::script_planner(self));
        self.kinds.keys().map(|kind| faction::planner(self, kind)).chain(scripts).collect()
    }

    /// The code of a kind of faction. Players have none.
    pub(crate) fn kind(&self, name: &str) -> Result<Option<&dyn AnyFaction>, Refusal> {
        match self.kinds.get(name) {
            Some(kind) => Ok(Some(&*kind.code)),
            None if name == PLAYER => Ok(None),
            None => Err(Refusal::not_found(format!("this build has no faction kind {name:?}"))),
        }
    }

    /// Like [`kind`](Self::kind), for a kind that has been checked.
    pub(crate) fn code_of(&self, kind: &str) -> Option<&dyn AnyFaction> {
        self.kinds.get(kind).map(|kind| &*kind.code)
    }

    pub(crate) fn report_dropped(&self, script: &Script, step: u64, queue: &str, count: u64) {
        self.interpreter.iter().for_each(|it| it.report_dropped(script, step, queue, count));
    }

    /// The data that a new faction has.
    pub(crate) fn new_data(&self, kind: &str) -> Result<Dynamic, Refusal> {
        self.kind(kind).map(|_| self.kinds.get(kind).map(|it| it.data.clone()).unwrap_or_default())
    }

    pub(crate) fn behaviour(&self, name: &str) -> Result<(&str, &dyn AnyBehaviour), Refusal> {
        let found = self.behaviours.get_key_value(name).map(|(name, it)| (&**name, &*it.0));
        found.ok_or_else(|| Refusal::not_found(format!("this build has no behaviour {name:?}")))
    }

    /// Checks a whole world, including the data that only its factions' code can read.
    pub(crate) fn check_world(&self, world: &World) -> Result<(), Refusal> {
        self.check_rules(&world.rules)?;
        world.validate_data()?;
        for (key, faction) in world.factions.iter() {
            let check = || self.kind(&faction.kind)?.map_or(Ok(()), |it| it.check(world, faction));
            check().map_err(|cause| cause.context(key))?;
        }
        Ok(())
    }

    pub(crate) fn check_rules(&self, rules: &Rules) -> Result<(), Refusal> {
        rules.check()?;
        for ship_type in &rules.ship_types {
            let checked = ship_type
                .behaviour_specs
                .iter()
                .try_for_each(|it| self.check_behaviour_spec(rules, it));
            checked
                .map_err(|cause| cause.context(format_args!("ship type {:?}", ship_type.name)))?;
        }
        Ok(())
    }

    /// The name of each built-in faction kind and behaviour, with a hash of the names and types of
    /// its fields.
    pub(crate) fn shapes(&self) -> Vec<(String, Checksum)> {
        let shape = |data: Vec<Dynamic>| HashTree::of(&data).root();
        let kinds = self.kinds.iter().map(|(name, kind)| {
            (format!("faction kind {name}"), shape(vec![kind.settings.clone(), kind.data.clone()]))
        });
        let behaviours = self.behaviours.iter().map(|(name, (_, settings))| {
            (format!("behaviour {name}"), shape(vec![settings.clone()]))
        });
        kinds.chain(behaviours).collect()
    }
}
