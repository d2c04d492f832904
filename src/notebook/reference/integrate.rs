//! Solves an `ode` cell for one row, by Dormand and Prince's method of order 5 with dense output.

use nalgebra::DVector;
use ode_solvers::continuous_output_model::ContinuousOutputModel;
use ode_solvers::dop_shared::{IntegrationError, OutputType};
use ode_solvers::dopri5::Dopri5;

use super::Series;
use crate::formula::{Program, is_true};
use crate::input::limits;
use crate::units;

/// The error allowed in one step, as a share of the state. Thousands of steps then keep 1e-9.
const RELATIVE_ERROR: f64 = 1e-14;
/// The same for a state near zero. A rate that jumps, as dry friction does, needs a step of this
/// over the jump. Where time has too few digits for that, the next of these is tried.
const ABSOLUTE_ERRORS: [f64; 3] = [1e-15, 1e-13, 1e-11];
/// A polynomial would be solved in a single step, within which `until` could turn true and false again.
const FEWEST_STEPS: f64 = 256.0;

/// What a slot of a system's programs stands for.
#[derive(Clone, Debug)]
pub(super) enum Input {
    Time,
    State(usize),
    Parameter(usize),
    /// A body's constant, by name.
    Constant(String),
    Data(Series),
}

#[derive(Debug)]
pub(super) struct System {
    pub inputs: Vec<Input>,
    pub start: Vec<Program>,
    pub rate: Vec<Program>,
    pub until: Option<Program>,
    /// The cell's formulas, for the cache.
    pub text: String,
}

/// A system in one row.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub system: &'a System,
    /// By slot: the value of a parameter or a constant.
    pub fixed: &'a [f64],
    pub data: &'a dyn Fn(Series, f64) -> f64,
    /// A step longer than this could pass over a sample of the data that the rates read, s.
    pub longest_step: f64,
}

#[derive(Debug)]
pub(super) struct Solution {
    path: ContinuousOutputModel<f64, DVector<f64>>,
    /// The state at `end`, which holds from then on.
    last: DVector<f64>,
    pub end: f64,
    /// Whether `until` ended it.
    pub stopped: bool,
}

impl Solution {
    pub fn at(&self, state: usize, time: f64) -> f64 {
        let during = Some(time.max(0.0)).filter(|&time| time < self.end);
        during.and_then(|time| self.path.evaluate(time)).map_or(self.last[state], |y| y[state])
    }
}

impl ode_solvers::System<f64, DVector<f64>> for Problem<'_> {
    fn system(&self, time: f64, state: &DVector<f64>, rates: &mut DVector<f64>) {
        for (rate, program) in rates.iter_mut().zip(&self.system.rate) {
            *rate = self.eval(program, time, state);
        }
    }

    fn solout(&mut self, time: f64, state: &DVector<f64>, _: &DVector<f64>) -> bool {
        self.has_ended(time, state)
    }
}

impl Problem<'_> {
    fn eval(&self, program: &Program, time: f64, state: &DVector<f64>) -> f64 {
        program.eval_with(|slot| match self.system.inputs[slot] {
            Input::Time => time,
            Input::State(index) => state[index],
            Input::Data(series) => (self.data)(series, time),
            Input::Parameter(_) | Input::Constant(_) => self.fixed[slot],
        })
    }

    fn has_ended(&self, time: f64, state: &DVector<f64>) -> bool {
        self.system.until.as_ref().is_some_and(|until| is_true(self.eval(until, time, state)))
    }

    /// The error completes "the ODE …".
    pub fn solve(self, duration: f64) -> Result<Solution, String> {
        let start = self.system.start.iter().map(|program| program.eval(self.fixed));
        let start = DVector::from_iterator(self.system.start.len(), start);
        let stopped = self.has_ended(0.0, &start);
        let rates = self.system.rate.iter().map(|rate| self.eval(rate, 0.0, &start));
        if !start.iter().copied().chain(rates.filter(|_| !stopped)).all(f64::is_finite) {
            return Err("has a state or a rate that is no finite number at the start".into());
        } else if stopped || duration == 0.0 {
            let path = ContinuousOutputModel::new();
            return Ok(Solution { path, last: start, end: 0.0, stopped });
        }
        let mut attempt = self.integrate(&start, duration, ABSOLUTE_ERRORS[0]);
        for &error in &ABSOLUTE_ERRORS[1..] {
            if let Err(IntegrationError::StepSizeUnderflow { .. }) = attempt {
                attempt = self.integrate(&start, duration, error);
            }
        }
        attempt.map_err(explain)
    }

    fn integrate(
        self,
        start: &DVector<f64>,
        duration: f64,
        absolute_error: f64,
    ) -> Result<Solution, IntegrationError> {
        // Hairer's defaults for the control of the step.
        let (safety, beta, least_ratio, greatest_ratio) = (0.9, 0.04, 0.2, 10.0);
        let longest = self.longest_step.min(duration / FEWEST_STEPS);
        let most_steps = limits::ODE_STEPS as u32;
        let mut stepper = Dopri5::from_param(
            self,
            0.0,
            duration,
            duration,
            start.clone(),
            RELATIVE_ERROR,
            absolute_error,
            safety,
            beta,
            least_ratio,
            greatest_ratio,
            longest,
            0.0,
            most_steps,
            u32::MAX,
            OutputType::Continuous,
        );
        let mut path = ContinuousOutputModel::new();
        stepper.integrate_with_continuous_output_model(&mut path)?;
        let (times, states) = (stepper.x_out(), stepper.y_out());
        let (mut end, mut last) = (times[times.len() - 1], states[states.len() - 1].clone());
        let stopped = self.has_ended(end, &last);
        // `until` turned within the last step: halve that down to neighbouring floats.
        let mut before = times.len().checked_sub(2).map_or(0.0, |index| times[index]);
        while let Some(time) =
            Some(before.midpoint(end)).filter(|&t| stopped && before < t && t < end)
        {
            match path.evaluate(time).filter(|state| self.has_ended(time, state)) {
                Some(state) => (end, last) = (time, state),
                None => before = time,
            }
        }
        Ok(Solution { path, last, end, stopped })
    }
}

fn explain(error: IntegrationError) -> String {
    let (time, why) = match error {
        IntegrationError::StepSizeUnderflow { x } => {
            (x, "a rate grows without bound, or is no number")
        }
        IntegrationError::MaxNumStepReached { x, .. }
        | IntegrationError::StiffnessDetected { x } => {
            (x, "it takes too many steps, as a rate that switches back and forth does")
        }
    };
    format!(
        "cannot be solved beyond t = {}: {why}; end it with `until`",
        units::quantity(time, "s")
    )
}
