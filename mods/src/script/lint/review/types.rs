//! Infers the types of expressions, and checks the properties that are read from them.

use phalanx_engine::KeyKind;
use phalanx_engine::state::Schema;
use phalanx_sim::kinds;
use phalanx_text::{advise, quote};
use rhai::{Expr, Position};

use super::Review;
use super::flow::{Flow, MAX_DEPTH, Source};
use crate::script::api::properties::TABLES_BY_TYPE;
use crate::script::chain::{Chain, Link, global_name, local_name};
use crate::script::sorts::Sort;
use crate::script::store::{ME, Store};

impl Flow<'_> {
    /// Returns the type that an expression always has, unless it is `()`.
    pub(super) fn sort_of(&self, within: usize, expr: &Expr) -> Option<Sort> {
        self.infer(within, expr, 0)
    }

    fn infer(&self, within: usize, expr: &Expr, depth: usize) -> Option<Sort> {
        let is_unit = |expr: &Expr| matches!(expr, Expr::Unit(_));
        match expr {
            _ if depth > MAX_DEPTH || !self.spend(1) => None,
            _ if global_name(expr) == Some(ME) => Some(Sort::One("faction")),
            _ if let Some(name) = local_name(expr) => {
                agreed(self.sources(within, name).iter().filter_map(|source| match source {
                    Source::Value(_, value) if is_unit(value) => None,
                    Source::Value(within, value) => Some(self.infer(*within, value, depth + 1)),
                    Source::ItemOf(list) => Some(
                        self.infer(within, list, depth + 1).and_then(Sort::item).map(Sort::One),
                    ),
                    Source::Hook(hook, name) => Some(Sort::of_parameter(hook, name)),
                    Source::Changed(_) => Some(None),
                }))
            }
            Expr::FnCall(call, _) if let Some(own) = self.own_function(call) => {
                let results = self.results(own).iter().filter(|result| !is_unit(result));
                agreed(results.map(|result| self.infer(own, result, depth + 1)))
            }
            Expr::FnCall(call, _) => {
                let first = call.args.first().and_then(|it| self.infer(within, it, depth + 1));
                Sort::of_result(&call.name, first)
            }
            Expr::Dot(..) | Expr::Index(..) => self.along(within, &Chain::of(expr), depth).pop()?,
            _ => None,
        }
    }

    /// Returns the type of a chain's root, and the type after each of its links.
    fn along(&self, within: usize, chain: &Chain<'_>, depth: usize) -> Vec<Option<Sort>> {
        let store = global_name(chain.root).and_then(Store::named);
        let mut schema = store.and_then(|it| it.declared(self.script).value_schema().ok());
        let mut sorts = vec![self.infer(within, chain.root, depth + 1)];
        for link in &chain.links {
            schema = schema.and_then(|schema| part_of(schema, link));
            sorts.push(match (sorts[sorts.len() - 1], link) {
                _ if let Some(schema) = &schema => sort_of_stored(schema),
                (Some(Sort::One(owner)), Link::Property(name, _)) => Sort::of_property(owner, name),
                // Unless the script has such a key itself, only a ship has this property.
                (None, Link::Property("type", _)) if !self.own_keys.contains("type") => {
                    Some(Sort::Name("type"))
                }
                (_, Link::Property(..)) => None,
                (list, Link::Index(_)) => list.and_then(Sort::item).map(Sort::One),
                (first, Link::Method(call, _)) => Sort::of_result(&call.name, first),
            });
        }
        sorts
    }
}

/// Returns the type that all of `sorts` are, if they are all known.
fn agreed(mut sorts: impl Iterator<Item = Option<Sort>>) -> Option<Sort> {
    let first = sorts.next()??;
    sorts.all(|sort| sort == Some(first)).then_some(first)
}

fn part_of(schema: Schema, link: &Link<'_>) -> Option<Schema> {
    match (schema, link) {
        (Schema::Record(fields), Link::Property(name, _)) => {
            fields.into_iter().find(|field| field.0 == *name).map(|field| field.1)
        }
        (Schema::List(item) | Schema::Map(_, item), Link::Index(_)) => Some(*item),
        _ => None,
    }
}

fn sort_of_stored(schema: &Schema) -> Option<Sort> {
    let object = |schema: &Schema| match schema {
        Schema::Key(kind) => Some(match kind.as_str() {
            kinds::Planet::NAME => "planet",
            kinds::Faction::NAME => "faction",
            kinds::Fleet::NAME => "fleet",
            _ => "ship",
        }),
        _ => None,
    };
    match schema {
        Schema::List(item) => object(item).map(Sort::List),
        other => object(other).map(Sort::One),
    }
}

impl Review<'_> {
    pub(super) fn check_properties(&mut self, chain: &Chain<'_>) {
        for (sort, link) in self.flow.along(self.within, chain, 0).into_iter().zip(&chain.links) {
            match (sort, link) {
                (Some(Sort::One(owner)), Link::Property(name, at)) => {
                    self.check_property(owner, name, *at);
                }
                (_, Link::Method(call, _))
                    if let ("sort_by" | "min_by" | "max_by" | "sum", [property]) =
                        (call.name.as_str(), &call.args[..]) =>
                {
                    self.check_ranking(sort, property);
                }
                _ => {}
            }
        }
    }

    /// Checks the name of the property by which a list is sorted or added up.
    pub(super) fn check_ranking(&mut self, list: Option<Sort>, property: &Expr) {
        if let (Some(owner), Expr::StringConstant(name, at)) = (list.and_then(Sort::item), property)
        {
            self.check_property(owner, name, *at);
        }
    }

    fn check_property(&mut self, owner: &str, name: &str, at: Position) {
        let table = TABLES_BY_TYPE.iter().filter(|table| table.0 == owner);
        let known = Vec::from_iter(table.flat_map(|table| table.1).map(|property| property.0));
        if known.contains(&name) {
            return;
        }
        let other = TABLES_BY_TYPE.iter().find(|table| table.1.iter().any(|it| it.0 == name));
        let advice = match other {
            Some((other, _)) => {
                format!("A {other} has it. A {owner} has `{}`.", known.join("`, `"))
            }
            None => advise(name, known),
        };
        self.warn(at, format!("a {owner} has no property {}", quote(name)), advice);
    }
}
