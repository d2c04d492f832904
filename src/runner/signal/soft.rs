//! The signals of a soft body, and of one of its particles.

use super::fit::{about_mean, best_rotation, best_spin};
use super::{Sensor, State};
use crate::engine::Probe;
use crate::notebook::Field;
use crate::scene::{Scene, Soft, Vec3, math};

/// The particles whose centre of mass a signal describes.
#[derive(Clone, Copy)]
struct Particles {
    soft: usize,
    first: usize,
    count: usize,
}

pub(super) fn sensor(
    scene: &Scene,
    soft: usize,
    particle: Option<usize>,
    field: Field,
) -> Option<Sensor> {
    let all = scene.softs[soft].points.len();
    let particles = match particle {
        None => Particles { soft, first: 0, count: all },
        Some(first) => (first < all).then_some(Particles { soft, first, count: 1 })?,
    };
    let (positions, velocities) = (particles.positions(), particles.velocities());
    Some(match field {
        Field::Position(axis) => particles.of_centre(positions, move |x, _| x[axis]),
        Field::Velocity(axis) => particles.of_centre(velocities, move |v, _| v[axis]),
        Field::Offset(axis) => {
            particles.of_centre(positions, move |x, was| x[axis] - was.start[axis])
        }
        Field::Displacement => {
            particles.of_centre(positions, |x, was| math::length(math::sub(x, was.start)))
        }
        Field::Speed => particles.of_centre(velocities, |v, _| math::length(v)),
        Field::Kinetic => {
            particles.of_centre(velocities, |v, was| 0.5 * was.mass * math::dot(v, v))
        }
        Field::Potential => Sensor::new([positions], move |state, out| {
            let centre = mean(state, positions, out.len());
            state.fill(out, |at| {
                0.0 - particles.mass(at.scene) * math::dot(state.gravity(at), centre[at.index])
            });
        }),
        Field::Elastic => particles.of_each([positions], |soft, [x]| elastic_energy(soft, x)),
        Field::Rotational => particles.of_each([velocities], |soft, [v]| {
            0.5 * soft.particle_mass() * about_mean(v).map(|v| math::dot(v, v)).sum::<f64>()
        }),
        Field::AngularMomentum(axis) => {
            particles.of_each([positions, velocities], move |soft, [x, v]| {
                let moments = about_mean(x).zip(v).map(|(arm, &v)| math::cross(arm, v)[axis]);
                soft.particle_mass() * moments.sum::<f64>()
            })
        }
        Field::AngularVelocity(axis) => {
            particles.of_each([positions, velocities], move |_, [x, v]| best_spin(x, v)[axis])
        }
        Field::Spin => {
            particles.of_each([positions, velocities], |_, [x, v]| math::length(best_spin(x, v)))
        }
        Field::Orientation(n) => {
            particles.of_each([positions], move |soft, [x]| best_rotation(&soft.points, x)[n])
        }
        Field::Rotation => particles.of_each([positions], |soft, [x]| {
            math::angle(math::IDENTITY, best_rotation(&soft.points, x))
        }),
        _ => return None,
    })
}

/// What the scene says of them.
struct Given {
    start: Vec3,
    mass: f64,
}

impl Particles {
    fn positions(self) -> Probe {
        Probe::ParticlePositions { soft: self.soft, first: self.first, count: self.count }
    }

    fn velocities(self) -> Probe {
        Probe::ParticleVelocities { soft: self.soft, first: self.first, count: self.count }
    }

    fn mass(self, scene: &Scene) -> f64 {
        scene.softs[self.soft].particle_mass() * self.count as f64
    }

    /// A function of the mean of one probe's vectors.
    fn of_centre(
        self,
        probe: Probe,
        value: impl Fn(Vec3, &Given) -> f64 + Send + Sync + 'static,
    ) -> Sensor {
        Sensor::new([probe], move |state, out| {
            let given = |scene: &Scene| Given {
                start: math::mean(&scene.softs[self.soft].points[self.first..][..self.count]),
                mass: self.mass(scene),
            };
            let given: Vec<Given> = state.worlds.scenes.iter().map(given).collect();
            let centre = mean(state, probe, out.len());
            state.fill(out, |at| value(centre[at.index], &given[at.world]));
        })
    }

    /// A function of all of these probes' vectors.
    fn of_each<const N: usize>(
        self,
        probes: [Probe; N],
        value: impl Fn(&Soft, [&[Vec3]; N]) -> f64 + Send + Sync + 'static,
    ) -> Sensor {
        Sensor::new(probes, move |state, out| {
            let columns = probes.map(|probe| columns(state, probe));
            state.fill(out, |at| {
                let vectors = columns.each_ref().map(|columns| {
                    Vec::from_iter(columns.iter().map(|axes| axes.map(|column| column[at.index])))
                });
                value(&at.scene.softs[self.soft], vectors.each_ref().map(Vec::as_slice))
            });
        })
    }
}

/// The x, y and z columns of each particle.
fn columns<'a>(state: &State<'a>, probe: Probe) -> Vec<[&'a [f64]; 3]> {
    let components = (state.first_component(probe)..).take(probe.components()).step_by(3);
    components.map(|x| [x, x + 1, x + 2].map(|n| state.samples.column(n))).collect()
}

/// The mean over the particles, at each of `len` indices.
fn mean(state: &State<'_>, probe: Probe, len: usize) -> Vec<Vec3> {
    let (mut sums, columns) = (vec![[0.0; 3]; len], columns(state, probe));
    for [x, y, z] in &columns {
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum = math::add(*sum, [x[index], y[index], z[index]]);
        }
    }
    sums.into_iter().map(|sum| sum.map(|total| total / columns.len() as f64)).collect()
}

fn elastic_energy(soft: &Soft, positions: &[Vec3]) -> f64 {
    soft.springs().fold(0.0, |energy, link| {
        let [a, b] = link.ends.map(|end| positions[end]);
        let stretch = math::length(math::sub(b, a)) - link.length;
        energy + 0.5 * link.stiffness * stretch * stretch
    })
}
