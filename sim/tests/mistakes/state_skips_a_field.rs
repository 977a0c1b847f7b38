#[derive(phalanx_engine::State, Clone)]
struct Data {
    #[state(skip)]
    cache: u32,
}

fn main() {}
