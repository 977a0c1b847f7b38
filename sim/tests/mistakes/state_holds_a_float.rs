#[derive(phalanx_engine::State, Clone)]
struct Data {
    field: f32,
}

fn main() {}
