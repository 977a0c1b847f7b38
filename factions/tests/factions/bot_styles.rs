//! What the bot takes from a dominion in each style, and how it hacks and raids.

use phalanx_engine::math::Vec2;
use phalanx_factions::{Bot, Style};
use phalanx_sim::Block;

use crate::front::{FOE, ME, MINOR, front, front_with};
use crate::galaxy::{Galaxy, Layout};

fn with_bot(layout: &Layout, style: Style) -> Galaxy {
    let mut galaxy = layout.start(Vec::new());
    let player = galaxy.host.join("bot", Some(0));
    galaxy.host.add_bot(player, Box::new(Bot::new(0).with_style(style)));
    galaxy
}

#[test]
fn the_styles_take_different_planets_before_the_throne() {
    // The throne is too strong to attack, and the bot sees every planet.
    let layout = front_with("garrisons.frontier = 20", "relics", "enabled = false");
    let mut layout = layout.at(4, MINOR, "alloy vault", 2000).at(0, ME, "herald", 300);
    layout = layout.block(0, ME, Block::new("glaive", 25, Vec2::int(600, 0)));
    layout = layout.block(3, FOE, Block::new("paragon", 40, Vec2::int(-900, 0)).asleep());
    layout = layout.at(2, ME, "listening post", 3000).at(4, ME, "listening post", -3000);
    for (style, expected) in [
        (Style::Rush, &[1, 2][..]),
        (Style::Selective, &[1, 2, 4]),
        (Style::Conquer, &[1, 2, 4, 5]),
    ] {
        let taken = |it: &Galaxy| {
            Vec::from_iter((1..6).filter(|&n| it.planet(n).owner() != Some(it.faction(FOE))))
        };
        let mut galaxy = with_bot(&layout, style);
        galaxy.run_until(9000, |galaxy| taken(galaxy).len() == expected.len());
        galaxy.run(1500);
        assert_eq!(taken(&galaxy), expected, "{style:?}");
    }
}

#[test]
fn it_steals_the_line_in_an_archive_next_door() {
    let settings = "hacking = true\nship_lines = ['rampart line']\ngarrisons.frontier = 3000\n\
                    hacks.offered.'Steal a ship line'.seconds = 10";
    let layout = front(settings).at(0, ME, "herald", 300).at(1, FOE, "design archive", 2000);
    let mut galaxy = with_bot(&layout.at(1, ME, "listening post", 3000), Style::default());
    galaxy.run_until(300, |galaxy| galaxy.view(ME).has_upgrade("rampart line"));
    assert_eq!(galaxy.refusals, [""; 0]);
}

#[test]
fn its_cloaked_ships_raid_a_relay_behind_a_garrison() {
    let layout =
        front("alert.per_minute = 300\ngarrisons.frontier = 2000").at(2, FOE, "signal relay", 2700);
    let layout = layout.block(0, ME, Block::new("prowler", 14, Vec2::int(600, 0)));
    let mut galaxy = with_bot(&layout.at(3, ME, "listening post", 3000), Style::default());
    galaxy.run_until(1500, |galaxy| galaxy.all("signal relay").is_empty());
    assert_eq!((galaxy.count_of(1, "dart"), galaxy.dominion().planets_lost), (200, 0));
}
