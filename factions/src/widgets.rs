//! Keeping a faction's widgets up to date from a stage.

use phalanx_sim::{
    Content, Edit, Faction, FactionKey, FactionView, Objective, PlanetKey, Stage, Widget, World,
};

/// The seats that are in play.
pub fn players(world: &World) -> impl Iterator<Item = FactionView<'_>> {
    world.seats().filter(|seat| !seat.is_in_reserve())
}

/// Shows a widget, unless its audience already sees exactly that.
pub fn show<F: Faction>(cx: &mut Stage<'_, F>, widget: Widget) {
    let is_same = |old: &Widget| old.content == widget.content && old.values == widget.values;
    if !find(cx, &widget.id, widget.audience).is_some_and(is_same) {
        cx.edit(Edit::Show(widget));
    }
}

/// Hides one of the faction's widgets from a player, if they see it.
pub fn hide<F: Faction>(cx: &mut Stage<'_, F>, id: &str, player: FactionKey) {
    if find(cx, id, Some(player)).is_some() {
        cx.edit(Edit::Hide { id: id.into(), audience: Some(player) });
    }
}

/// The faction's widget of this name that `audience` sees.
pub fn find<'a, F: Faction>(
    cx: &Stage<'a, F>,
    id: &str,
    audience: Option<FactionKey>,
) -> Option<&'a Widget> {
    cx.world().widgets_for(audience).find(|it| it.owner == cx.faction() && it.id == id)
}

/// An active objective. A click on it shows `planet`.
pub fn objective(text: impl Into<String>, planet: Option<PlanetKey>) -> Objective {
    let mut objective = Objective::default();
    (objective.text, objective.planet) = (text.into(), planet);
    objective
}

/// A widget for one player, with a value for each `{name}` in its texts.
pub fn widget<const N: usize>(
    id: impl Into<String>,
    player: FactionKey,
    content: Content,
    values: [(&str, String); N],
) -> Widget {
    let mut widget = Widget::new(id, Some(player), content);
    widget.values.extend(values.map(|(name, value)| (name.into(), value)));
    widget
}
