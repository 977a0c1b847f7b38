//! Tests of the match screen with no window. They send input through egui_kittest, and check the
//! resulting commands.

mod building;
mod combat;
mod controls;
mod fleets;
mod galaxy;
mod mods;
mod moments;
mod orders;
mod panels;
mod picture;
mod screen;
mod streaming;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use phalanx_app::News;
use phalanx_engine::{Authority, Frame, GameCommand, Issuer, Pace, PlayerId, State, Workers};
use phalanx_factions::base_game;
use phalanx_mods::Scenario;
use phalanx_sim::{
    Action, Command, Order, PlanetKey, Rules, Selection, Setup, ShipKey, ShipView, SpaceWar, World,
};
use phalanx_space_war::Status;

use super::{Arrival, Play, UiRequest};
use crate::Settings;
use crate::units::float;

const LEFT: PointerButton = PointerButton::Primary;
const RIGHT: PointerButton = PointerButton::Secondary;
const PLAIN: Modifiers = Modifiers::NONE;
const FRAMES_IN_A_STEP: usize = 5;

type Screen = (Option<Play>, Settings, Status);

/// Red's screen, and a host that runs red's commands four steps late.
struct Rig {
    harness: Harness<'static, Screen>,
    host: Authority<SpaceWar>,
    player: PlayerId,
    /// The view encoder and decoder, if red is shown streamed views instead of full snapshots.
    stream: Option<streaming::Stream>,
}

impl Rig {
    fn new() -> Self {
        Self::seated(Some(0))
    }

    fn seated(seat: Option<u16>) -> Self {
        let scenario =
            Scenario::parse(include_bytes!("field.toml"), "field.toml", &base_game()).unwrap();
        Self::playing(base_game(), &scenario.setup, seat)
    }

    /// Red's screen, with changed rules.
    fn with_rules(change: impl FnOnce(&mut Rules)) -> Self {
        let mut scenario =
            Scenario::parse(include_bytes!("field.toml"), "field.toml", &base_game()).unwrap();
        change(&mut scenario.setup.rules);
        Self::playing(base_game(), &scenario.setup, Some(0))
    }

    fn playing(game: SpaceWar, setup: &Setup, seat: Option<u16>) -> Self {
        let frame = Frame::create(&game, setup, 1).unwrap();
        let mut host = Authority::new(game.clone(), frame.into(), Workers::new(1), Pace::Inline);
        let player = host.join("Ada", seat);
        (0..12).for_each(|_| drop(host.advance().unwrap()));
        let first = host.simulation().snapshot().clone();
        let show = move |ui: &mut egui::Ui, (play, settings, status): &mut Screen| {
            let play = play.get_or_insert_with(|| {
                crate::look::apply(ui);
                Play::new(ui, game.clone(), first.clone(), seat).unwrap()
            });
            play.ui(ui, status, settings);
        };
        let builder = Harness::builder()
            .with_size(vec2(1280.0, 720.0))
            .with_step_dt(0.1 / FRAMES_IN_A_STEP as f32);
        let harness = builder.build_ui_state(show, Screen::default());
        let mut rig = Self { harness, host, player, stream: None };
        rig.look(Pos2::ZERO);
        rig
    }

    fn play(&mut self) -> &mut Play {
        self.harness.state_mut().0.as_mut().unwrap()
    }

    fn world(&self) -> &World {
        self.host.simulation().snapshot().world()
    }

    fn look(&mut self, at: Pos2) {
        let camera = &mut self.play().camera;
        (camera.centre, camera.zoom) = (at, 0.6);
        self.harness.run_steps(2);
    }

    fn planet(&self, name: &str) -> PlanetKey {
        self.world().planets().find(|it| it.name() == name).unwrap().key()
    }

    /// The ships of these types at Aster, in key order.
    fn ships(&self, types: &[&str]) -> Vec<ShipKey> {
        let all = self.world().planet(self.planet("Aster")).unwrap().ships();
        all.filter(|it| types.contains(&it.ship_type().name.as_str())).map(ShipView::key).collect()
    }

    fn place(&self, ship: ShipKey) -> Pos2 {
        float(self.world().ship(ship).unwrap().position())
    }

    fn drawn(&mut self, ship: ShipKey) -> Pos2 {
        let now = self.harness.ctx.time();
        self.play().scene.place_of(ship, now).unwrap()
    }

    fn chosen(&mut self) -> Vec<ShipKey> {
        self.play().chosen.keys().collect()
    }

    fn drag_on_screen(&mut self, button: PointerButton, modifiers: Modifiers, ends: [Pos2; 2]) {
        for (pos, pressed) in ends.into_iter().zip([true, false]) {
            self.harness.event(Event::PointerMoved(pos));
            let event = Event::PointerButton { pos, button, pressed, modifiers };
            self.harness.event_modifiers(event, modifiers);
        }
        self.harness.step();
    }

    /// Drags between two world positions at the planet in view.
    fn drag<P: Into<Pos2>>(&mut self, button: PointerButton, modifiers: Modifiers, from: P, to: P) {
        let ends = [from, to].map(|at| self.play().camera.on_screen(at.into()));
        self.drag_on_screen(button, modifiers, ends);
    }

    fn click(&mut self, button: PointerButton, modifiers: Modifiers, at: impl Into<Pos2> + Copy) {
        self.drag(button, modifiers, at, at);
    }

    fn click_planet(&mut self, button: PointerButton, modifiers: Modifiers, name: &str) {
        let planet = self.planet(name);
        let at = self.play().galaxy.on_screen(planet).unwrap();
        self.drag_on_screen(button, modifiers, [at; 2]);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(2);
    }

    fn push(&mut self, button: &str) {
        self.harness.run_steps(3);
        self.harness.get_by_label(button).click();
        self.harness.run_steps(3);
    }

    fn push_all<const N: usize>(&mut self, buttons: [&str; N]) {
        buttons.into_iter().for_each(|button| self.push(button));
    }

    /// The ships of this type at Aster, as a command names them.
    fn selection(&self, ship_type: &str) -> Selection {
        Selection::Ships(self.planet("Aster"), self.ships(&[ship_type]).into_iter().collect())
    }

    fn select_cutters(&mut self) -> Selection {
        self.drag(LEFT, PLAIN, [-230.0, -70.0], [-70.0, 70.0]);
        self.selection("cutter")
    }

    /// Returns the player's requests since the last call, and forwards the commands to the host.
    fn requests(&mut self) -> Vec<UiRequest> {
        let mut requests = self.play().take_requests();
        if let Some(stream) = &mut self.stream {
            requests.retain(|request| !stream.handle_focus_request(request));
        }
        for request in &requests {
            if let UiRequest::Command(command) = request {
                self.host.issue(Issuer::Player(self.player), command.clone()).unwrap();
            }
        }
        requests
    }

    fn actions(&mut self) -> Vec<Action> {
        let action = |request| match request {
            UiRequest::Command(GameCommand::Play(bytes))
                if let Ok(Command::Act { action, .. }) = Command::from_bytes(&bytes) =>
            {
                action
            }
            other => panic!("{other:?} is no action"),
        };
        self.requests().into_iter().map(action).collect()
    }

    #[track_caller]
    fn assert_ordered(&mut self, ships: &Selection, orders: &[Order], queue: bool) {
        let expected = Action::Orders { ships: ships.clone(), orders: orders.into(), queue };
        assert_eq!(self.actions(), [expected]);
    }

    /// Runs one step and shows it. Returns the reasons for any commands that the host refused.
    fn step_and_show(&mut self, repaired_step: bool) -> Vec<String> {
        let (stepped, now) = (self.host.advance().unwrap(), self.harness.ctx.time());
        let refusals: Vec<_> = stepped.rejected.iter().map(|it| it.reason.to_string()).collect();
        refusals.iter().for_each(|why| self.play().handle_news(News::Refused(why.clone()), now));
        let arrival =
            Arrival { repaired_step: repaired_step.then_some(stepped.turn.step), is_last: false };
        self.play().handle_news(News::Turn(stepped.turn), now);
        let shown = self.stream.as_mut().map(|stream| stream.view(&stepped.snapshot));
        self.play().show(shown.unwrap_or(stepped.snapshot), arrival, now);
        refusals
    }

    /// Runs and shows several steps, and asserts that the host refuses no command.
    #[track_caller]
    fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            assert_eq!(self.step_and_show(false), [""; 0]);
            self.harness.run_steps(FRAMES_IN_A_STEP);
        }
    }

    /// Like `run`, but shows only the last step.
    #[track_caller]
    fn skip(&mut self, steps: usize) {
        (1..steps).for_each(|_| assert!(self.host.advance().unwrap().rejected.is_empty()));
        self.run(1);
    }
}
