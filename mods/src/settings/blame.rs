//! Finding the place in a file that the game's refusal of some settings is about.
//!
//! The game sees values and not files, so its words are all that there is to go by.

use phalanx_engine::Refusal;
use phalanx_sim::Rules;
use toml::Spanned;

use super::Layer;
use crate::LoadError;
use crate::tree::Node;

/// A value that holds no others, and the key that it is under.
type Leaf<'a> = (&'a str, &'a Spanned<Node>);

impl Layer<'_> {
    /// The error for a refusal: at the unknown name or the key that it mentions, or else at the
    /// layer as a whole.
    pub(crate) fn blame(&self, refusal: &Refusal, rules: &Rules) -> LoadError {
        let (words, mut leaves) = (refusal.to_string(), Vec::new());
        self.entries.iter().for_each(|(key, node)| collect(key.get_ref(), node, &mut leaves));
        if let Some(error) = leaves.iter().find_map(|leaf| self.unknown_name(leaf.1, &words, rules))
        {
            return error;
        }
        let mentions = |word: &str| {
            words.split(|c: char| !c.is_alphanumeric() && c != '_').any(|other| other == word)
        };
        // The first leaf of which the most is mentioned: several may share a key or a value.
        let scored = leaves.iter().rev().map(|&(key, node)| {
            let value = self.source.written(node.span()).trim_matches(['"', '\'']);
            ((mentions(value), mentions(key)), node.span())
        });
        let best = scored.filter(|(score, _)| score.0 || score.1).max_by_key(|(score, _)| *score);
        let span = best.map_or(self.span.clone(), |(_, span)| span);
        self.source.error(span, format!("these settings cannot work: {words}"), "Change them.")
    }

    /// The error for `node`, if it is a name and `words` are the rules' for not having it.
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

fn collect<'a>(key: &'a str, node: &'a Spanned<Node>, leaves: &mut Vec<Leaf<'a>>) {
    match node.get_ref() {
        Node::List(items) if !items.is_empty() => {
            items.iter().for_each(|item| collect(key, item, leaves));
        }
        Node::Table(table) => {
            table.iter().for_each(|(key, node)| collect(key.get_ref(), node, leaves));
        }
        _ => leaves.push((key, node)),
    }
}
