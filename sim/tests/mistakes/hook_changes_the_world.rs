use phalanx_sim::{Hook, World};

fn on_timer(cx: &mut Hook<'_>, other: World) {
    *cx.world() = other;
}

fn main() {}
