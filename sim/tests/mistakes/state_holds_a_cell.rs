#[derive(phalanx_engine::State, Clone)]
struct Data {
    field: std::cell::Cell<u32>,
}

fn main() {}
