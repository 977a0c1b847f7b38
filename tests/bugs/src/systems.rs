//! The bugs. Each is a mistake that some lockstep game has shipped.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use phalanx_engine::{Cadence, Kernels, Memory, PlanCtx, Planner, TickCtx};

use crate::Bugs;

type Cx<'a> = TickCtx<'a, Bugs>;
type System = fn(&Cx<'_>, &mut Vec<u64>) -> u64;

pub(crate) const SYSTEMS: [(&str, System); 17] = [
    ("hash-order", |cx, _| election_winner(cx)),
    ("static-cache", |cx, _| price_from_a_static(cx)),
    ("thread-cache", |cx, _| price_from_a_thread_local(cx)),
    ("scratch", |cx, scratch| units_in_range(cx, scratch)),
    ("clock", |_, _| work_done_in_time()),
    ("process-id", |_, _| unique_seed()),
    ("address", |cx, _| hash_of_a_unit(cx)),
    ("leftovers", |_, _| next_serial_number()),
    ("kernels", |cx, _| mean_speed(cx)),
    ("chunks", |cx, _| sum_of_chunk_means(cx)),
    ("unstable-sort", |cx, _| first_in_the_queue(cx)),
    ("locale", |_, _| length_of_a_lowercase_name()),
    ("host-rule", |_, _| damage_after_the_handicap()),
    ("admit-count", |_, _| ADMITTED.swap(0, Ordering::Relaxed)),
    ("background", |cx, _| route_if_it_is_ready(cx)),
    ("time-limit", |_, _| nodes_searched_in_time()),
    ("weekday", |_, _| daily_bonus()),
];

/// On every seventh tick the vote is a tie, which the map's order breaks.
fn election_winner(cx: &Cx<'_>) -> u64 {
    let lead = u32::from(!cx.tick().is_multiple_of(7));
    let votes = HashMap::from([(1, 10 + lead), (2, 10), (3, 4)]);
    votes.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(candidate, _)| candidate)
}

/// The price changes, but the cache is never refreshed, so a late joiner caches another one.
fn price_from_a_static(cx: &Cx<'_>) -> u64 {
    static PRICE: OnceLock<u64> = OnceLock::new();
    *PRICE.get_or_init(|| 100 + cx.tick())
}

fn price_from_a_thread_local(cx: &Cx<'_>) -> u64 {
    thread_local!(static PRICE: OnceCell<u64> = const { OnceCell::new() });
    PRICE.with(|price| *price.get_or_init(|| 100 + cx.tick()))
}

/// The buffer is reused, and never cleared.
fn units_in_range(cx: &Cx<'_>, found: &mut Vec<u64>) -> u64 {
    found.extend((0..4).map(|unit| unit + cx.tick()));
    found.len() as u64
}

/// It gives up on its work when it seems to be out of time, which is one run in 40.
fn work_done_in_time() -> u64 {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    if now.as_micros().is_multiple_of(40) { 3 } else { 5 }
}

fn unique_seed() -> u64 {
    std::process::id().into()
}

fn hash_of_a_unit(cx: &Cx<'_>) -> u64 {
    let unit = Box::new(cx.tick());
    (&raw const *unit).addr() as u64
}

/// The counter is not reset when a match starts or loads.
fn next_serial_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The scalar code rounds down, and the code for wider lanes rounds to the nearest.
fn mean_speed(cx: &Cx<'_>) -> u64 {
    let sum = 4 * cx.tick() + 3;
    if cx.kernels() == Kernels::Plain { sum / 4 } else { (sum + 2) / 4 }
}

/// Each thread gets one chunk, and each chunk's mean is rounded.
fn sum_of_chunk_means(cx: &Cx<'_>) -> u64 {
    let speeds = Vec::from_iter(0..60);
    let chunks = speeds.chunks(speeds.len().div_ceil(rayon::current_num_threads()));
    cx.fork(chunks, |chunk| chunk.iter().sum::<u64>() / chunk.len() as u64).iter().sum()
}

/// Tasks join the queue in the order that they finish, and the sort leaves ties in some order that
/// depends on that.
fn first_in_the_queue(cx: &Cx<'_>) -> u64 {
    let queue = Mutex::new(Vec::new());
    cx.fork(0..16, |unit: u64| queue.lock().expect("no task panics").push(unit));
    let mut queue = queue.into_inner().expect("no task panics");
    queue.sort_unstable_by_key(|unit| unit % 2);
    queue[0]
}

/// In Turkish the lowercase of `I` is a letter of two bytes.
fn length_of_a_lowercase_name() -> u64 {
    let is_turkish = std::env::var("LANG").is_ok_and(|language| language.starts_with("tr"));
    let name = if is_turkish { "IRIS".replace('I', "ı") } else { "IRIS".to_lowercase() };
    name.len() as u64
}

static HANDICAP: AtomicU64 = AtomicU64::new(0);

/// A planner that changes a rule directly, where it should issue a command.
pub(crate) struct Director;

impl Planner<Bugs> for Director {
    fn name(&self) -> String {
        "director".into()
    }

    fn cadence(&self) -> Cadence {
        Cadence::Continuous
    }

    fn plan(&self, cx: &mut PlanCtx<Bugs>, _: &mut Memory) {
        if cx.frame().world().accounts.contains_key("admit-count") {
            cx.issue(&());
        }
        HANDICAP.store(2, Ordering::Relaxed);
    }
}

fn damage_after_the_handicap() -> u64 {
    10 - HANDICAP.load(Ordering::Relaxed)
}

/// `admit` counts the commands for a discount, but only the host calls it.
pub(crate) static ADMITTED: AtomicU64 = AtomicU64::new(0);

/// A route is planned on another thread, and the next tick takes it if it is there.
fn route_if_it_is_ready(cx: &Cx<'_>) -> u64 {
    static JOB: Mutex<Option<JoinHandle<()>>> = Mutex::new(None);
    let mut job = JOB.lock().expect("no tick panics");
    if cx.tick().is_multiple_of(5) {
        *job = Some(std::thread::spawn(|| std::thread::sleep(Duration::from_millis(500))));
        return 0;
    }
    job.take().is_some_and(|job| job.is_finished()).into()
}

/// The search has ample time, except on a machine that is very slow.
fn nodes_searched_in_time() -> u64 {
    let began = Instant::now();
    let searched = (0..20_000).map(std::hint::black_box).count() as u64;
    if began.elapsed() < Duration::from_millis(100) { searched } else { 0 }
}

fn daily_bonus() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 86_400 % 7
}
