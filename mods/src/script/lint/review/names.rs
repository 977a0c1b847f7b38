//! Checks the texts that must name something, such as a ship type or a modifier.

use phalanx_sim::{AssetKind, FireStance, MoveStance, PanelRow, Rules, Stance};
use phalanx_text::{advise, nearest, quote};
use rhai::{Expr, Position};

use super::Review;
use super::flow::Literal;
use crate::script::hooks::COMMAND_PREFIX;
use crate::script::link::{Token, file_at, tokens};
use crate::script::sorts::Sort;

type Known = for<'a> fn(&Review<'a>) -> Vec<&'a str>;

/// For each name of a parameter or of an option's key: what a message calls it, and the names that
/// it can have.
#[rustfmt::skip]
const NAMES: &[(&str, &str, Known)] = &[
    ("type", "ship", |it| ship_types(it.rules)),
    ("ship", "ship", |it| ship_types(it.rules)),
    ("upgrade", "upgrade", |it| it.rules.upgrades.iter().map(|it| &*it.name).collect()),
    ("modifier", "modifier", |it| it.rules.modifiers.iter().map(|it| &*it.name).collect()),
    ("without_modifier", "modifier", |it| it.rules.modifiers.iter().map(|it| &*it.name).collect()),
    ("resource", "resource", |it| it.rules.resource_names().collect()),
    ("panel", "panel", |it| it.rules.panels.iter().map(|it| &*it.name).collect()),
    ("tag", "tag", |it| it.rules.ship_types.iter().flat_map(|it| &it.tags).map(|it| &**it).collect()),
    ("ability", "ability", |it| abilities(it.rules)),
    ("stance", "stance", |_| Stance::NAMES.iter().map(|it| it.0).collect()),
    ("fire_stance", "fire stance", |_| FireStance::NAMES.iter().map(|it| it.0).collect()),
    ("move_stance", "move stance", |_| MoveStance::NAMES.iter().map(|it| it.0).collect()),
    ("field", "field", |it| it.flow.script.ship_fields.iter().map(|it| &**it).collect()),
    ("command", "command", |it| it.flow.functions.iter().filter_map(|it| it.name.strip_prefix(COMMAND_PREFIX)).collect()),
];

/// The parameters and the options that name an asset.
const ASSETS: [(&str, AssetKind); 3] =
    [("image", AssetKind::Image), ("sound", AssetKind::Audio), ("music", AssetKind::Audio)];

fn ship_types(rules: &Rules) -> Vec<&str> {
    rules.ship_types.iter().map(|ship_type| &*ship_type.name).collect()
}

fn abilities(rules: &Rules) -> Vec<&str> {
    let specs = rules.ship_types.iter().flat_map(|ship_type| &ship_type.behaviour_specs);
    specs.filter_map(|spec| Some(&*spec.ability.as_ref()?.name)).collect()
}

impl Review<'_> {
    /// Checks a text that is passed as the parameter or the option `parameter`.
    pub(super) fn check_name(&mut self, parameter: &str, literal: &Literal) {
        if let Some(&(_, kind)) = ASSETS.iter().find(|it| it.0 == parameter) {
            return self.check_asset(kind, literal);
        }
        let Some((_, what, known)) = NAMES.iter().find(|it| it.0 == parameter) else { return };
        // A tag that no ship has is no error, and another mod may supply it.
        self.check_among(what, known(self), literal, literal.is_indirect || parameter == "tag");
    }

    /// Checks that the script has the command of each button on a panel that it shows.
    pub(super) fn check_buttons(&mut self, panel: &Expr) {
        for literal in self.flow.literals(self.within, panel) {
            let Expr::StringConstant(name, at) = &literal.expr else { continue };
            let layouts = self.rules.panels.iter().filter(|layout| layout.name == name.as_str());
            for layout in layouts.flat_map(|layout| &layout.rows) {
                let PanelRow::Button(button) = &layout.row else { continue };
                let holder = Some(format!("the panel {}", quote(name)));
                let expr = Expr::StringConstant(button.command.as_str().into(), *at);
                let command = Literal { within: self.within, expr, holder, is_indirect: false };
                self.check_name("command", &command);
            }
        }
    }

    fn check_asset(&mut self, kind: AssetKind, literal: &Literal) {
        let (assets, pack) = (&self.rules.mods.assets, &self.flow.script.pack);
        let Expr::StringConstant(path, _) = &literal.expr else { return };
        if assets.find(pack, path, kind).is_err() {
            let all = assets.files.keys().filter(|name| AssetKind::of(name) == Some(kind));
            let own = all.filter_map(|name| name.strip_prefix(pack.as_str())?.strip_prefix('/'));
            self.check_among("asset", own.collect(), literal, literal.is_indirect);
        }
    }

    /// If `may_be_meant` is set, only a name that is close to a known one is reported.
    pub(super) fn check_among(
        &mut self,
        what: &str,
        known: Vec<&str>,
        literal: &Literal,
        may_be_meant: bool,
    ) {
        let Expr::StringConstant(name, at) = &literal.expr else { return };
        // An empty text in a variable or a setting usually stands for none.
        let is_none = name.is_empty() && (literal.holder.is_some() || literal.is_indirect);
        if !self.flow.spend(known.len() / 16) || is_none || known.contains(&name.as_str()) {
            return;
        }
        self.flow.spend(known.len());
        if !may_be_meant || nearest(name, known.iter().copied()).is_some() {
            let holder = literal.holder.as_ref().map(|it| format!(", in {it}")).unwrap_or_default();
            self.warn(*at, format!("unknown {what} {}{holder}", quote(name)), advise(name, known));
        }
    }

    /// Checks the names that `subject` is compared with. They may be those of a mod that is not
    /// loaded, so only a near miss is reported.
    fn check_compared(&mut self, subject: &Expr, others: impl FnOnce(&Self) -> Vec<Literal>) {
        if let Some(Sort::Name(parameter)) = self.flow.sort_of(self.within, subject) {
            for other in others(self) {
                self.check_name(parameter, &Literal { is_indirect: true, ..other });
            }
        }
    }

    pub(super) fn check_comparison(&mut self, subject: &Expr, other: &Expr) {
        self.check_compared(subject, |it| it.flow.literals(it.within, other));
    }

    pub(super) fn check_membership(&mut self, list: &Expr, subject: &Expr) {
        self.check_compared(subject, |it| it.flow.items(it.within, list, 0));
    }

    pub(super) fn check_switch(&mut self, subject: &Expr, at: Position) {
        self.check_compared(subject, |it| it.switch_cases(at));
    }

    /// Returns the texts that are cases of the `switch` at a position. Rhai keeps only their
    /// hashes, so they are read from the file.
    fn switch_cases(&self, at: Position) -> Vec<Literal> {
        let (file, at) = file_at(self.flow.script, at);
        let (mut cases, mut depth) = (Vec::new(), 0);
        if !self.flow.spend(file.text.len() / 16) {
            return cases;
        }
        for pair in tokens(file.text).windows(2).skip_while(|pair| pair[0].1 < at) {
            let (token, next) = (&pair[0].0, &pair[1].0);
            depth += i32::from(token.is("{") || token.is("#{")) - i32::from(token.is("}"));
            match token {
                _ if depth == 0 && token.is("}") => break,
                Token::Text(text)
                    if depth == 1 && ["=>", "|", "if"].iter().any(|it| next.is(it)) =>
                {
                    let expr = Expr::StringConstant(text.into(), file.linked(pair[0].1));
                    cases.push(Literal {
                        within: self.within,
                        expr,
                        holder: None,
                        is_indirect: true,
                    });
                }
                _ => {}
            }
        }
        cases
    }
}
