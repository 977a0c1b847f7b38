#[derive(phalanx_engine::State, Clone)]
struct Data {
    field: usize,
}

fn main() {}
