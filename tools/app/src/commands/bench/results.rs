//! The measurements of a benchmark, as text and as JSON.

use std::fmt;
use std::hint::black_box;
use std::time::{Duration, Instant};

use phalanx_engine::{Game, Simulation};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::app::App;
use crate::simulate::{StepMs, Timings, milliseconds};

const MANY_CORES: f64 = 16.0;

#[derive(Serialize)]
pub(super) struct Results {
    threads: usize,
    kernels: String,
    pub(super) step_ms: StepMs,
    #[serde(skip)]
    pub(super) ns_per_unit: f64,
    ms_per_game_s: f64,
    cpu_ms_per_game_s: f64,
    planner_ms_per_game_s: f64,
    /// The share of the work during which the other threads were idle. It cannot be measured with
    /// one thread.
    serial_share: Option<f64>,
    /// The time of a step with unlimited threads. It is measured only with one thread.
    critical_path_ms: Option<f64>,
    #[serde(skip)]
    bytes_per_unit: f64,
    /// The time of a step, divided by the time to copy as many bytes as the state has.
    copy_ratio: f64,
    phase_ms: Map<String, Value>,
    #[serde(skip)]
    mean_units: f64,
    /// What the game calls a unit.
    #[serde(skip)]
    unit: &'static str,
}

impl Results {
    /// `unit_steps` is the number of units, summed over all steps. The size of the state is
    /// measured at the last step.
    pub(super) fn of<A: App>(
        simulation: &Simulation<A::Game>,
        timings: &Timings,
        unit_steps: u64,
    ) -> Self {
        let (workers, steps) = (simulation.workers(), timings.steps().max(1) as f64);
        let per_step = |time: Duration| milliseconds(time.div_f64(steps));
        let per_game_second = |time| {
            milliseconds(Duration::div_f64(time * <A::Game as Game>::STEPS_PER_SECOND, steps))
        };
        let (wall, cpu) = (timings.total.as_secs_f64(), timings.cpu.as_secs_f64());
        let (threads, bytes) = (workers.threads(), simulation.bytes());
        let alone = (threads as f64 * wall - cpu) / (threads as f64 - 1.0);
        let (units, mean_units) =
            (A::units(simulation.snapshot().world()), unit_steps as f64 / steps);
        let bytes_per_unit = bytes as f64 / units.max(1) as f64;
        // The number of units changes during the run, so the copy uses the state's mean size.
        let mean_bytes = if units == 0 { bytes } else { (bytes_per_unit * mean_units) as usize };
        let phases = workers.phases().into_iter();
        Self {
            threads,
            kernels: workers.kernels().to_string(),
            step_ms: timings.step_ms(),
            ns_per_unit: rounded(wall * 1e9 / unit_steps.max(1) as f64),
            ms_per_game_s: per_game_second(timings.total),
            cpu_ms_per_game_s: per_game_second(timings.cpu),
            planner_ms_per_game_s: per_game_second(timings.planning),
            serial_share: (threads > 1 && cpu > 0.0)
                .then(|| rounded((alone / cpu).clamp(0.0, 1.0))),
            critical_path_ms: workers.critical_path().map(per_step),
            bytes_per_unit: rounded(bytes_per_unit),
            copy_ratio: rounded(wall / steps / copy_time(mean_bytes).as_secs_f64()),
            phase_ms: phases.map(|(name, time)| (name.into(), per_step(time).into())).collect(),
            mean_units,
            unit: A::UNIT[0],
        }
    }

    pub(super) fn to_json(&self) -> Value {
        let mut json = json!(self);
        // A match with no units has no cost for each.
        let per_unit = |value: f64| (self.mean_units > 0.0).then_some(value);
        json[format!("ns_per_{}", self.unit)] = per_unit(self.ns_per_unit).into();
        json[format!("bytes_per_{}", self.unit)] = per_unit(self.bytes_per_unit).into();
        json
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { threads, kernels, step_ms: StepMs { mean, p99 }, unit, .. } = self;
        let per_unit = |text: String| if self.mean_units > 0.0 { text } else { String::new() };
        let heading = per_unit(format!("{:>12}", format!("ns/{unit}")));
        writeln!(f, "\n{:<12}{:>10}{heading}", "phase", "ms/step")?;
        for (name, ms) in self.phase_ms.iter().filter_map(|it| Some((it.0, it.1.as_f64()?))) {
            let ns = per_unit(format!("{:>12.1}", ms * 1e6 / self.mean_units));
            writeln!(f, "{name:<12}{ms:>10.3}{ns}")?;
        }
        let ns = per_unit(format!(", or {:.1} ns a {unit}", self.ns_per_unit));
        writeln!(
            f,
            "\nthreads {threads}, kernels {kernels}: a step took {mean:.3} ms (p99 {p99:.3}){ns}"
        )?;
        writeln!(
            f,
            "a game-second took {:.2} ms, {:.2} ms of CPU, and {:.2} ms of planners \
             between the steps",
            self.ms_per_game_s, self.cpu_ms_per_game_s, self.planner_ms_per_game_s
        )?;
        if let Some(share) = self.serial_share {
            writeln!(f, "serial share {:.1}%", share * 100.0)?;
        }
        if let Some(path) = self.critical_path_ms.filter(|&path| path > 0.0) {
            // This is Brent's bound, which leaves out contention for memory.
            let speed_up = mean / (path + (mean - path) / MANY_CORES);
            writeln!(
                f,
                "the critical path took {path:.3} ms, which allows {MANY_CORES} cores a speed-up \
                 of {speed_up:.1}"
            )?;
        }
        let size = per_unit(format!(", which has {:.1} bytes a {unit}", self.bytes_per_unit));
        write!(f, "a step takes {:.1} times as long as a copy of the state{size}", self.copy_ratio)
    }
}

pub(super) fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// Returns the shortest of five times to copy this many bytes on one thread.
fn copy_time(bytes: usize) -> Duration {
    let (from, mut to) = (vec![1_u8; bytes], vec![2_u8; bytes]);
    let times = (0..5).map(|_| {
        let began = Instant::now();
        black_box(&mut to).copy_from_slice(black_box(&from));
        began.elapsed()
    });
    times.min().unwrap_or_default().max(Duration::from_nanos(1))
}
