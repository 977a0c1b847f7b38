//! What the static checks collect from a script.

use phalanx_sim::{Rules, Script};
use phalanx_text::{advise, quote};
use rhai::{Dynamic, Position};

use super::error::error;
use crate::LoadError;

/// What the checks collect from a script that has no errors.
#[derive(Default)]
pub(in crate::script) struct Findings {
    pub(in crate::script) constants: Vec<(String, Dynamic)>,
    pub(in crate::script) warnings: Vec<LoadError>,
    /// String literals that must name something in the rules, each with the parameter that it is
    /// passed as.
    pub(super) names: Vec<(&'static str, String, Position)>,
}

impl Findings {
    pub(in crate::script) fn check_names(
        &self,
        script: &Script,
        rules: &Rules,
    ) -> Result<(), LoadError> {
        for (parameter, name, position) in &self.names {
            let (what, known) = match *parameter {
                "type" => ("ship", Vec::from_iter(rules.ship_types.iter().map(|it| &*it.name))),
                _ => ("upgrade", Vec::from_iter(rules.upgrades.iter().map(|it| &*it.name))),
            };
            if !known.contains(&name.as_str()) {
                let cause = format!("unknown {what} {}", quote(name));
                return Err(error(script, *position, cause, advise(name, known)));
            }
        }
        Ok(())
    }
}
