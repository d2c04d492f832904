// The look ahead along a pair's path, which chooses the plane that its contact stands for.

struct Look { time: f32, manifold: Manifold, gaps: vec4f, closing: vec4f, swing: f32, safe: f32 }
struct Ahead { placed: Placed, nearly: bool, sag: f32, time: f32, arms: Arms }

// It also finds the manifold of now, in the same loop, so that the pairs are inlined only once.
fn look_ahead(now: CollisionPair, persists: bool) -> Ahead {
    var first = path_of(now);
    var path = first;
    let slack = now.noise * 3.0;
    var pair = now;
    var found: Ahead;
    var time = 0.0;
    var overlap = 0.0;
    var crossed = false;
    var before = vec3f();
    for (var count = 0u; count < LOOKS; count++) {
        let manifold = manifold_of(pair);
        if count == 0u {
            found.placed = Placed(manifold, pair.between);
            found.arms = arms_of(pair);
            first = kicked(first, now, manifold.normal);
            path = first;
            if !(is_moving(now, persists) && has_normal(manifold)) { break; }
            overlap = select(0.0, min(least_gap(manifold), 0.0), manifold.touching);
        }
        let look = look_at(pair, path, manifold, time, overlap);
        let crosses = least_after(look, (1.0 - time) * (1.0 + 1.0 / f32(LOOKS))) < -slack;
        if count == 0u || crosses || crossed { found.sag = sag_ahead(look, pair, path); }
        if count == 0u {
            let way = (length(path.travel) + look.swing) * REACH_STEPS;
            found.nearly = min_of(look.gaps) + slack < way;
            if persists && manifold.touching && least_after(look, 1.0) < now.deep { break; }
        } else if crosses || crossed {
            found.placed = Placed(traced_back(look, overlap), pair.between);
            found.arms = arms_of(pair);
            found.time = time;
            if !crosses && least_after(look, -time) < -slack && now.a.shape.kind != PLANE {
                found.placed = along_path(pair, path, look, before, overlap);
            }
        }
        time += min(look.safe, select(HUGE, until_closed(look), crosses));
        let hits = crosses && manifold.touching && min_of(look.gaps) < preference_of(now);
        if hits || !(select(time, look.time, crosses) < 1.0) { break; }
        time = min(time, 1.0);
        crossed = crosses;
        before = manifold.normal;
        pair.a.pose = turned(now.a, time * now.step);
        pair.b.pose = turned(now.b, time * now.step);
        pair.between = between_later(first, now, pair, time);
        path = path_later(first, now, pair);
        pair.margin = HUGE;
        spent += 12u;
    }
    return found;
}

fn is_moving(pair: CollisionPair, persists: bool) -> bool {
    let a = pair.a;
    let b = pair.b;
    let turn = abs(visible_spin(a, a.pose.spin)) + abs(visible_spin(b, b.pose.spin));
    let orbit = abs(cross(a.pose.spin, a.pose.arm)) + abs(cross(b.pose.spin, b.pose.arm));
    let speed = sum_of(turn) * (a.shape.radius + b.shape.radius) + sum_of(orbit);
    if a.shape.kind == PLANE { return speed * pair.step > select(pair.noise, pair.deep, persists); }
    let velocity = abs(b.pose.velocity - a.pose.velocity) + abs(b.pose.kick - a.pose.kick);
    return (speed + sum_of(velocity)) * pair.step > pair.noise;
}

// The Rust `Look::sag`.
fn sag_ahead(look: Look, pair: CollisionPair, path: Path) -> f32 {
    let rest = 1.0 - look.time;
    let push = -least_after(look, rest);
    if !(look.swing > pair.deep && push > 0.0) { return 0.0; }
    return min(sag_of(path, pair, look.manifold.normal, rest, push), look.swing);
}

fn along_path(pair: CollisionPair, path: Path, look: Look, before: vec3f, overlap: f32) -> Placed {
    let after = look.manifold.normal;
    let toward = max(-dot(before, path.travel), 0.0);
    let away = max(dot(after, path.travel), 0.0);
    let placed = recast(pair, look.manifold, direction_or(before * away + after * toward, after));
    let closing = closing_of(path, placed.manifold, placed.between);
    let parallel = Look(look.time, placed.manifold, placed.manifold.gaps, closing, 0.0, 0.0);
    var traced = traced_back(parallel, overlap);
    traced.lead -= min(least_after(parallel, 1.0 - look.time), 0.0);
    return Placed(traced, placed.between);
}

fn look_at(pair: CollisionPair, path: Path, manifold: Manifold, time: f32, overlap: f32) -> Look {
    let separation = separation_of(pair, manifold.normal);
    let approach = -dot(manifold.normal, path.travel);
    let inside = separation + pair.skin * 2.0;
    let hidden = select(0.0, max(least_gap(manifold) - inside, 0.0), inside > pair.skin);
    let gaps = select(vec4f(inside), manifold.gaps - hidden - overlap, manifold.touching);
    let closing = select(vec4f(approach), closing_of(path, manifold, pair.between), manifold.touching);
    let swing = swing_of(path, pair, manifold.normal);
    let safe = (max(separation, 0.0) + pair.deep) / max(swing + max(approach, 0.0), TINY);
    let limited = select(max(safe, 2.0 / f32(LOOKS)), HUGE, swing <= pair.deep);
    return Look(time, manifold, gaps, closing, swing, limited);
}

fn least_after(look: Look, time: f32) -> f32 {
    return min_of(look.gaps - look.closing * time);
}

fn until_closed(look: Look) -> f32 {
    let times = max(look.gaps, vec4f()) / max(look.closing, vec4f(TINY));
    return min_of(select(vec4f(HUGE), times, look.closing > vec4f()));
}

fn traced_back(look: Look, overlap: f32) -> Manifold {
    var manifold = look.manifold;
    let here = least_gap(manifold);
    manifold.gaps += look.closing * look.time;
    let least = least_gap(manifold);
    manifold.gaps += here - least;
    manifold.lead = max(least, overlap) - here;
    return manifold;
}
