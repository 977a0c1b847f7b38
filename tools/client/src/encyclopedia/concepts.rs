//! The rules of the game in brief. They give no figures, since mods can change those.

use phalanx_sim::ShipType;

pub(super) struct Concept {
    pub(super) title: &'static str,
    pub(super) paragraphs: &'static [&'static str],
    /// Whether a ship type's article and this one link to each other.
    pub(super) concerns: fn(&ShipType) -> bool,
    pub(super) related: &'static [&'static str],
}

const WINNING: &str = tr_noop!("Winning");
const PLANETS: &str = tr_noop!("Planets and wormholes");
const FOG: &str = tr_noop!("Fog of war");
const COMBAT: &str = tr_noop!("Combat");
const ORDERS: &str = tr_noop!("Orders and stances");
const FLEETS: &str = tr_noop!("Fleets");
pub(super) const ECONOMY: &str = tr_noop!("The economy");
const ALERT: &str = tr_noop!("The dominion and its alert");
pub(super) const PRIZES: &str = tr_noop!("Prizes and installations");
pub(super) const HACKING: &str = tr_noop!("Hacking");
pub(super) const STEALTH: &str = tr_noop!("Stealth");
const TRANSPORTS: &str = tr_noop!("Transports");
const MINOR: &str = tr_noop!("Minor factions");

pub(super) const CONCEPTS: &[Concept] = &[
    Concept {
        title: WINNING,
        paragraphs: &[
            tr_noop!(
                "In most matches you win by destroying the enemy's home station, and lose if your side's last one falls. The objectives at the top right say what this match asks for."
            ),
            tr_noop!(
                "Take planets for their metal, energy and science, turn those into fleets, and attack where you are clearly stronger."
            ),
        ],
        concerns: |it| it.vital,
        related: &[ALERT, PLANETS, COMBAT],
    },
    Concept {
        title: PLANETS,
        paragraphs: &[
            tr_noop!(
                "Ships meet only at planets, and travel between them through wormholes. A few planets have a wormhole that moves now and then."
            ),
            tr_noop!(
                "A planet belongs to whoever has a command station there. To take one, destroy its station and build your own while a builder, such as a flagship, is there. You can build other things only at your team's planets."
            ),
        ],
        concerns: |it| it.station || it.builder,
        related: &[FOG, ECONOMY],
    },
    Concept {
        title: FOG,
        paragraphs: &[
            tr_noop!(
                "You see a planet if your team owns it, has ships there, or has sensors next to it. For any other planet, the galaxy map shows what you last saw."
            ),
            tr_noop!("Everybody knows the map, and where each side's home is."),
        ],
        concerns: |it| it.sensors,
        related: &[STEALTH, PLANETS],
    },
    Concept {
        title: COMBAT,
        paragraphs: &[
            tr_noop!(
                "A hit is taken first by an allied forcefield, then reduced by armour, then taken by the shield, and then by the hull. Armour takes a fixed amount off each hit, so it is best against light guns."
            ),
            tr_noop!(
                "Splash hurts crowds of small ships. Heavy, slow shots are wasted on them. Artillery outranges turrets, and fast ships run artillery down."
            ),
            tr_noop!(
                "Strength rates a force in one number. The stronger side usually wins, and the greater its lead, the less it loses. The lists of strong and weak matches are estimates from the stats."
            ),
        ],
        concerns: |it| it.forcefield.bits() > 0 || it.tractor.is_some(),
        related: &[ORDERS, FLEETS],
    },
    Concept {
        title: ORDERS,
        paragraphs: &[
            tr_noop!(
                "Ships that move do not stop for enemies. Ships that attack-move fight on the way, and ships that sweep seek out enemies until the planet has none. Idle ships fire, but do not chase."
            ),
            tr_noop!(
                "Hold Shift to put an order at the end of the queue, or Alt to put it first. You can give orders while the game is paused."
            ),
            tr_noop!(
                "The fire stance says when a ship fires without an order. The move stance says whether it keeps its range, charges, or stands its ground."
            ),
        ],
        concerns: |_| false,
        related: &[COMBAT, TRANSPORTS],
    },
    Concept {
        title: FLEETS,
        paragraphs: &[
            tr_noop!(
                "Each flagship leads a fleet, which has a number of berths. Under Fleet you choose its complement: how many ships of each type it should have."
            ),
            tr_noop!(
                "Factories keep every fleet full for as long as you have the metal and the energy. They replace a lost flagship first. New ships go to the rally point, or else to the flagship."
            ),
        ],
        concerns: |it| it.flagship.is_some() || it.factory > 0,
        related: &[ECONOMY, ORDERS],
    },
    Concept {
        title: ECONOMY,
        paragraphs: &[
            tr_noop!(
                "Metal buys things, energy limits how many you can have, and science buys upgrades. A planet has room for only a few buildings of each kind, so a larger army needs more planets."
            ),
            tr_noop!(
                "You pay for a building at once, and it does nothing until it is finished. Ships are repaired by themselves at a planet that is at peace and has something that repairs."
            ),
        ],
        concerns: |it| it.produces != Default::default(),
        related: &[FLEETS, PLANETS],
    },
    Concept {
        title: ALERT,
        paragraphs: &[
            tr_noop!(
                "The dominion's alert level rises with time, and with each planet that you take from it. The higher it is, the larger its garrisons and its attacks. So take only the planets that are worth it."
            ),
            tr_noop!(
                "A garrison sleeps until an armed enemy arrives. Waves, counter-attacks and assaults are announced with a countdown. The dominion also builds counters to the ships that have been beating it."
            ),
        ],
        concerns: |_| false,
        related: &[PRIZES, HACKING, MINOR],
    },
    Concept {
        title: PRIZES,
        paragraphs: &[
            tr_noop!(
                "Some planets hold a prize, such as a derelict flagship or a vault, which goes to the player who owns the planet. A marker shows it once you have seen the planet."
            ),
            tr_noop!(
                "Installations belong to the dominion. They stand at a planet's edge, outside its garrison, so raiders can destroy one without taking the planet."
            ),
        ],
        concerns: |it| it.tags.iter().any(|tag| tag == "landmark"),
        related: &[ALERT, STEALTH],
    },
    Concept {
        title: HACKING,
        paragraphs: &[
            tr_noop!(
                "Click a hack in the Hacking panel, and then a planet. You need a flagship within the hack's reach, and for most hacks you must be able to see the planet."
            ),
            tr_noop!(
                "While the hack runs, the dominion sends ever larger forces after that flagship. The hack fails if the flagship dies or leaves its planet, and what you paid is not refunded."
            ),
        ],
        concerns: |_| false,
        related: &[ALERT, PRIZES],
    },
    Concept {
        title: STEALTH,
        paragraphs: &[
            tr_noop!(
                "Enemies can neither see nor hit a cloaked ship, and it wakes no garrison. It is revealed while it has a target or is near an enemy's detector, and cloaks again a few seconds later."
            ),
            tr_noop!(
                "A cloaked ship holds its fire while its order is to move, to travel or to hold."
            ),
        ],
        concerns: |it| it.cloak.is_some() || it.detector.bits() > 0,
        related: &[TRANSPORTS, FOG],
    },
    Concept {
        title: TRANSPORTS,
        paragraphs: &[
            tr_noop!(
                "Right-click a transport to board it. Its passengers cannot be seen, hit or ordered, and they die with it. Flagships and structures cannot be carried."
            ),
            tr_noop!("When it unloads, its passengers take the orders that follow in its queue."),
        ],
        concerns: |it| it.cargo > 0,
        related: &[ORDERS, STEALTH],
    },
    Concept {
        title: MINOR,
        paragraphs: &[
            tr_noop!(
                "The freehold is a people that you can befriend with gifts of metal. Its militia then defends your planets."
            ),
            tr_noop!(
                "The blight breeds at its nests, spreads from planet to planet, and grows stronger as it does."
            ),
            tr_noop!(
                "Convoys carry goods to the dominion. Each hauler that you destroy pays you, and each that arrives raises the alert."
            ),
        ],
        concerns: |_| false,
        related: &[ALERT],
    },
];
