#[derive(phalanx_engine::State, Clone)]
struct Data {
    field: std::collections::HashMap<u32, u32>,
}

fn main() {}
