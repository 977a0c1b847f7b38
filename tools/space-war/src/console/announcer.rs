//! Printing each dialog, panel and objective once.

use std::collections::BTreeSet;

use phalanx_app::narration::with_clock;
use phalanx_sim::{Content, FactionKey, SpaceWar, Widget, World};

use super::{panels, text};

/// A widget's owner, name and first tick, and the texts whose change is worth printing it again.
type Edition = (FactionKey, String, u64, Vec<String>);

/// Remembers what has been printed.
#[derive(Default)]
pub(crate) struct Announcer(BTreeSet<Edition>);

impl Announcer {
    /// Returns a message for each dialog, panel and objective that is new, and for each objective
    /// that has ended. A change of progress or of a value is not news.
    pub(crate) fn news(&mut self, world: &World, own: FactionKey, tick: u64) -> Vec<String> {
        let (before, mut lines) = (std::mem::take(&mut self.0), Vec::new());
        let mut is_new = |widget: &Widget, texts: Vec<String>| {
            let edition = (widget.owner, widget.id.clone(), widget.shown_at, texts);
            let is_new = !before.contains(&edition);
            self.0.insert(edition) && is_new
        };
        for widget in world.widgets_for(Some(own)) {
            if let Content::Objective(it) = &widget.content
                && is_new(widget, vec![it.text.clone(), format!("{:?}", it.status)])
            {
                lines.push(text::objective(world, widget, it, tick));
            }
        }
        for named in panels(world, own) {
            let (widget, panel) = (named.widget, named.panel);
            if panel.is_dialog {
                let labels = panel.buttons().map(|it| &it.label);
                if is_new(widget, labels.chain([&panel.title]).cloned().collect()) {
                    lines.push(text::panel(world, own, &named, tick));
                }
            } else if is_new(widget, Vec::new()) {
                let title = widget.fill(&panel.title).replace('\n', " ");
                lines.push(format!("new panel: {title}; /panels shows it"));
            }
        }
        lines.into_iter().map(|line| with_clock::<SpaceWar>(tick, line)).collect()
    }
}
