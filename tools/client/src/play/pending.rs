//! Tracks commands that have been issued but have not run yet. The UI shows them as if they had
//! run.

use phalanx_engine::{GameCommand, State, Turn};
use phalanx_sim::{Action, Choice, Command, Order, QueueEdit, ShipKey, ShipView};

use super::choice::Part;

/// A command that has not run after this many seconds is no longer shown.
const TIMEOUT_SECONDS: f64 = 3.0;

/// What a command of the player's does.
pub(super) enum Intent {
    Act(Action),
    Choose(Box<Choice>),
}

pub(super) struct PendingCommand {
    intent: Intent,
    /// The ships that the command gives orders to.
    pub(super) parts: Vec<Part>,
    command: GameCommand,
    given: f64,
    /// The step on which the command ran. That step may not be displayed yet.
    ran: Option<u64>,
}

/// The pending commands, in the order in which they were issued.
#[derive(Default)]
pub(super) struct Pending(Vec<PendingCommand>);

impl Pending {
    pub(super) fn add(&mut self, command: GameCommand, intent: Intent, parts: Vec<Part>, now: f64) {
        self.0.push(PendingCommand { intent, parts, command, given: now, ran: None });
    }

    pub(super) fn handle_turn(&mut self, turn: &Turn) {
        for stamped in &turn.commands {
            let mut waiting = self.0.iter_mut().filter(|it| it.ran.is_none());
            if let Some(awaited) = waiting.find(|it| it.is(&stamped.command)) {
                awaited.ran = Some(turn.step);
            }
        }
    }

    /// Drops the oldest command. Commands are validated in order, so a refusal refers to the
    /// oldest.
    pub(super) fn handle_refusal(&mut self) {
        if !self.0.is_empty() {
            self.0.remove(0);
        }
    }

    /// Drops the commands that ran on or before the displayed `step`, and those that timed out.
    pub(super) fn settle(&mut self, step: u64, now: f64) {
        self.0.retain(|it| it.ran.is_none_or(|ran| ran > step) && now - it.given < TIMEOUT_SECONDS);
    }

    pub(super) fn all(&self) -> &[PendingCommand] {
        &self.0
    }

    pub(super) fn actions(&self) -> impl Iterator<Item = &Action> {
        self.0.iter().filter_map(PendingCommand::action)
    }

    /// The presses of mods' buttons.
    pub(super) fn choices(&self) -> impl Iterator<Item = &Choice> {
        self.0.iter().filter_map(|awaited| match &awaited.intent {
            Intent::Choose(choice) => Some(&**choice),
            Intent::Act(_) => None,
        })
    }

    /// A ship's orders, as they will be once these commands have run.
    pub(super) fn orders_of(&self, ship: ShipView<'_>) -> Vec<Order> {
        let mut all = ship.orders();
        for awaited in self.0.iter().filter(|it| it.orders(ship.key())) {
            match awaited.action() {
                Some(Action::Orders { orders, queue: false, .. }) => all.clone_from(orders),
                Some(Action::Orders { orders, .. }) => {
                    QueueEdit::Insert(u8::MAX, orders.clone()).apply(&mut all);
                }
                Some(Action::EditQueue(_, edit)) => _ = edit.apply(&mut all),
                _ => {}
            }
        }
        all
    }

    /// Like `orders_of`, for drawing. A rally that is under way names no place, so it is replaced by
    /// the order that it means now.
    pub(super) fn path_of(&self, ship: ShipView<'_>) -> Vec<Order> {
        let mut all = self.orders_of(ship);
        if all.first() == Some(&Order::Rally) && ship.orders().first() == Some(&Order::Rally) {
            all[0] = ship.order().unwrap_or(Order::Rally);
        }
        all
    }
}

impl PendingCommand {
    pub(super) fn action(&self) -> Option<&Action> {
        match &self.intent {
            Intent::Act(action) => Some(action),
            Intent::Choose(_) => None,
        }
    }

    /// Whether `command` is this pending command. The host adds the ships that were hit to a
    /// strike, so strikes are compared without them.
    fn is(&self, command: &GameCommand) -> bool {
        if let (
            Some(own @ Action::Strike { .. }),
            GameCommand::Play(bytes) | GameCommand::PlayFor(_, bytes),
        ) = (self.action(), command)
            && let Ok(Command::Act {
                action: Action::Strike { ships, ability, aim, seen, .. }, ..
            }) = Command::from_bytes(bytes)
        {
            return *own == Action::strike(ships, ability, aim, seen);
        }
        self.command == *command
    }

    fn orders(&self, ship: ShipKey) -> bool {
        self.parts.iter().any(|part| part.holds(ship))
    }
}
