//! Tests of rows and layouts of structures, and of what the menus offer.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Resource, Site, Upgrade};

use super::*;

fn with_cheap_reactors() -> Rig {
    Rig::with_rules(|rules| {
        let reactor = rules.ship_types.iter_mut().find(|it| it.name == "reactor").unwrap();
        (reactor.cost, reactor.blueprint.as_mut().unwrap().per_planet) = (1, Some(4));
    })
}

#[test]
fn a_drag_builds_a_row_up_to_the_limit() {
    let mut rig = with_cheap_reactors();
    rig.push("Build reactor");
    rig.drag(LEFT, PLAIN, [0.0, -300.0], [700.0, -300.0]);
    let [Action::BuildAll(_, sites)] = &rig.actions()[..] else { panic!("no row was built") };
    assert_eq!((sites.len(), &sites[0]), (3, &Site::new("reactor", Vec2::int(0, -300))));
    rig.run(5);
    rig.harness.get_by_label("Some sites were left out: the limit for the reactor is 4");
    assert_eq!(rig.ships(&["reactor"]).len(), 4);
}

#[test]
fn a_layout_is_saved_placed_turned_and_deleted() {
    let mut rig = with_cheap_reactors();
    rig.push_all(["Layouts", "Layout name"]);
    rig.harness.event(Event::Text("base".into()));
    rig.push_all(["Save layout", "Build base"]);
    // The outpost is left out, because the planet has one. The reactor stood 170 to its right.
    rig.click(LEFT, Modifiers::SHIFT, [200.0, -300.0]);
    rig.drag(LEFT, PLAIN, [500.0, -300.0], [500.0, -100.0]);
    let built = [Vec2::int(285, -300), Vec2::int(500, -215)]
        .map(|at| Action::BuildAll(rig.planet("Aster"), vec![Site::new("reactor", at)]));
    assert_eq!(rig.actions(), built);
    rig.run(5);

    rig.click(LEFT, PLAIN, [-330.0, -100.0]);
    rig.push_all(["Save layout", "Delete base"]);
    assert_eq!(rig.harness.state().1.layouts.len(), 2);
    rig.push("Delete base");
    let left = rig.harness.state().1.layouts.iter().map(|(name, it)| (&**name, it.ships().count()));
    assert_eq!(Vec::from_iter(left), [("Layout 1", 1)]);
}

#[test]
fn what_has_not_been_earned_is_not_shown() {
    let mut rig = Rig::with_rules(|rules| {
        let [mut relic, mut study] = [(); 2].map(|()| Upgrade::default());
        (relic.name, relic.is_prize) = ("test relic".into(), true);
        (study.name, study.needs) = ("test study".into(), Some(relic.name.clone()));
        let reactor = rules.ship_types.iter_mut().find(|it| it.name == "reactor").unwrap();
        reactor.blueprint.as_mut().unwrap().needs = Some(study.name.clone());
        rules.upgrades.extend([relic, study]);
        let mut favour = Resource::default();
        (favour.name, favour.max, favour.is_hidden_until_earned) = ("test favour".into(), 9, true);
        rules.resources.push(favour);
    });
    rig.harness.get_by_label("Build refinery");
    assert!(rig.harness.query_by_label("Build reactor").is_none());
    rig.push("Research");
    rig.harness.get_by_label("Research guns 1");
    assert_eq!(rig.harness.query_all_by_label_contains("test study").count(), 0);
    assert_eq!(rig.harness.query_all_by_label_contains("test relic").count(), 0);
    assert_eq!(rig.harness.query_all_by_label_contains("test favour").count(), 0);
}
