//! Finds the position in a file of the setting that the game has rejected.
//!
//! The game sees values and not files, so the text of its refusal is the only clue.

use std::cmp::Reverse;

use phalanx_engine::Refusal;
use phalanx_sim::Rules;

use super::Layer;
use crate::LoadError;
use crate::names::ReadNames;
use crate::spanned::Spanned;
use crate::tree::Node;

/// A value that holds no others.
struct Leaf<'a> {
    /// The keys that lead to it, the outermost first.
    path: Vec<&'a str>,
    node: &'a Spanned<Node>,
}

impl Layer<'_> {
    /// Builds the error for a refusal. It points at the unknown name or the key that the refusal
    /// mentions, or else at the layer as a whole.
    pub(crate) fn blame(&self, refusal: &Refusal, rules: &Rules) -> LoadError {
        let (words, mut leaves) = (refusal.to_string(), Vec::new());
        self.entries.iter().for_each(|(key, node)| collect(&[key.get_ref()], node, &mut leaves));
        if let Some(error) = leaves.iter().find_map(|it| self.unknown_name(it.node, &words, rules))
        {
            return error;
        }
        let scored = leaves.iter().filter_map(|leaf| Some((self.score(leaf, &words)?, leaf)));
        let best = scored.min_by_key(|&(score, _)| Reverse(score));
        let span = best.map_or(self.span.clone(), |(_, leaf)| leaf.node.span());
        self.source.error(
            span,
            format!("these settings cannot work: {words}"),
            "Change that setting.",
        )
    }

    /// Scores how well the refusal text `words` matches a leaf, or returns `None` for no match.
    /// Mentioning both the key and its value scores highest, then a text value alone, then the
    /// number of keys from the leaf's path. A number alone does not count, since it may be one of
    /// the limits.
    fn score(&self, leaf: &Leaf<'_>, words: &str) -> Option<(bool, bool, usize)> {
        let mentions = |word: &&str| {
            words.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).any(|it| it == *word)
        };
        let key = leaf.path.last().is_some_and(mentions);
        let (value, name) = match leaf.node.get_ref() {
            Node::Text(text) => (text.as_str(), mentions(&text.as_str())),
            _ => (self.source.slice(leaf.node.span()), false),
        };
        let keys = leaf.path.iter().copied().filter(mentions).count();
        (keys > 0 || name).then(|| (key && mentions(&value), name, keys))
    }

    /// Returns an unknown-name error if `node` is a name, and `words` contain the rules' message
    /// for a missing ship type or upgrade of that name.
    fn unknown_name(&self, node: &Spanned<Node>, words: &str, rules: &Rules) -> Option<LoadError> {
        let Node::Text(text) = node.get_ref() else { return None };
        let name = Spanned::new(node.span(), text.clone());
        let said = |lack: Option<Refusal>| lack.is_some_and(|it| words.contains(&it.to_string()));
        if said(rules.require(text).err()) {
            Some(self.source.unknown("ship", &name, rules.ship_types.iter().map(|it| &*it.name)))
        } else if said(rules.upgrade(text).err()) {
            Some(self.source.unknown("upgrade", &name, rules.upgrades.iter().map(|it| &*it.name)))
        } else {
            None
        }
    }
}

fn collect<'a>(path: &[&'a str], node: &'a Spanned<Node>, leaves: &mut Vec<Leaf<'a>>) {
    match node.get_ref() {
        Node::List(items) if !items.is_empty() => {
            items.iter().for_each(|item| collect(path, item, leaves));
        }
        Node::Table(table) => {
            for (key, node) in table.iter() {
                collect(&[path, &[key.get_ref()]].concat(), node, leaves);
            }
        }
        _ => leaves.push(Leaf { path: path.to_vec(), node }),
    }
}
