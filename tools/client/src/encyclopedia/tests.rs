use phalanx_mods::{Loader, Pack};

use super::*;

fn rules_with(examples: &[&str]) -> Rules {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../mods/examples");
    let packs = Vec::from_iter(examples.iter().map(|name| Pack::read(&folder.join(name)).unwrap()));
    Loader::new(&phalanx_mods::game()).packs(&packs).built_in("skirmish").unwrap().setup.rules
}

#[test]
fn articles_are_made_from_the_rules_and_their_links_lead_somewhere() {
    let (ctx, base, rules) =
        (Context::default(), rules_with(&[]), rules_with(&["cloaking", "plague", "trader"]));
    let (icons, badges) = (&Icons::new(&ctx, &Rules::default()), &BadgeShapes::new(&ctx));
    let resources = Vec::from_iter(&rules.resources);
    let all = Topic::all(&Source {
        rules: &rules,
        resources,
        base: None,
        icons,
        badges,
        tint: Color32::WHITE,
    });
    for (_, topic) in &all {
        let article = Article::of(&ctx, &rules, topic).unwrap();
        assert!(!article.paragraphs.is_empty() || !article.facts.is_empty(), "{topic:?}");
        for link in article.links.iter().flat_map(|it| &it.1) {
            assert!(all.iter().any(|it| it.1 == *link), "{topic:?} links to {link:?}");
        }
    }
    let ship = |name: &str| Topic::Ship(name.into());
    let text = |topic| Article::of(&ctx, &rules, &topic).unwrap().paragraphs.join(" ");
    for (topic, expected) in [
        (ship("mender"), "heals up to 4 allies within 260 by 9."),
        (ship("raider"), "After a wormhole: It gains 50% speed for 6 seconds."),
        (Topic::Ability("overdrive".into()), "Allies within 700 gain"),
        (Topic::Hack("Steal science".into()), "science"),
    ] {
        assert!(text(topic.clone()).contains(expected), "{}", text(topic));
    }
    let links = Article::of(&ctx, &rules, &ship("derelict lodestar")).unwrap().links;
    assert!(
        links.contains(&("Gives", vec![ship("lodestar"), Topic::Upgrade("glaive line".into())]))
    );
    assert!(ship("wraith").differs([&rules, &base]) && !ship("reactor").differs([&rules, &base]));

    let found =
        |query| Vec::from_iter(search(&ctx, &rules, &all, query).into_iter().map(|it| it.1));
    assert_eq!(found("mine")[0], ship("mine"));
    assert!(found("cloaked detected").contains(&ship("wraith")) && found("zzz").is_empty());
}
