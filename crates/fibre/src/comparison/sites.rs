//! The hubs and towers that came, went or stand elsewhere. Each costs what its drop does.

use rustc_hash::FxHashSet;

use super::alteration::{Alteration, Subject};
use super::pairing::{A, B, Pairing, Side};
use super::trench::OwnTrench;
use super::words::length;
use crate::gis::{in_space, metres};
use crate::problem::Site;

/// A site stands elsewhere if it is off by so many metres, which is more than rounding its coordinates does.
const MOVED_METRES: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Absent,
    Served(usize),
    Unserved,
    Hub,
    IdleHub,
}

fn roles(side: &Side<'_>) -> Vec<Role> {
    let in_use: FxHashSet<Site> = side.design.cables.iter().flat_map(|cable| cable.listed.stops()).collect();
    let role = |site: Site| match side.cable_of(site) {
        Some(cable) => Role::Served(cable),
        None if !side.site(site).is_hub => Role::Unserved,
        None if in_use.contains(&site) => Role::Hub,
        None => Role::IdleHub,
    };
    side.sites().map(role).collect()
}

/// What has become of a site, if anything.
fn fate(pairing: &Pairing<'_>, roles: [Role; 2], metres_apart: f64) -> Option<(Subject, String)> {
    use Role::{Absent, Hub, IdleHub, Served, Unserved};
    let stands = || format!("stands {} from where it did", length(metres_apart));
    Some(match roles {
        [Absent, Served(cable)] => (Subject::Tower, format!("is new, on {}", pairing.name(B, cable))),
        [Served(cable), Absent] => (Subject::Tower, format!("is gone from {}", pairing.name(A, cable))),
        [Unserved, Served(cable)] => (Subject::Tower, format!("is now served, on {}", pairing.name(B, cable))),
        [Served(cable), Unserved] => (Subject::Tower, format!("is no longer served by {}", pairing.name(A, cable))),
        [Absent, Hub] => (Subject::Hub, "is a new hub".into()),
        [Absent, IdleHub] => (Subject::Hub, "is a new hub, without cables".into()),
        [Hub | IdleHub, Absent] => (Subject::Hub, "is gone".into()),
        [IdleHub, Hub] => (Subject::Hub, "has come into use".into()),
        [Hub, IdleHub] => (Subject::Hub, "has gone out of use".into()),
        [Served(_) | Unserved, Hub | IdleHub] => (Subject::Hub, "was a tower, and is a hub".into()),
        [Hub | IdleHub, Served(_) | Unserved] => (Subject::Hub, "was a hub, and is a tower".into()),
        [Served(_), Served(_)] if metres_apart > MOVED_METRES => (Subject::Tower, stands()),
        [Hub, Hub] if metres_apart > MOVED_METRES => (Subject::Hub, stands()),
        _ => return None,
    })
}

/// Takes the drops of those sites out of each design's own trench.
pub(super) fn alterations(pairing: &Pairing<'_>, trenches: &mut [OwnTrench<'_>; 2]) -> Vec<Alteration> {
    let [old, new] = &pairing.sides;
    let roles = pairing.sides.each_ref().map(roles);
    let of_old = old.sites().map(|site| [Some(site), pairing.same_site(A, site)]);
    let only_new = new.sites().filter(|&site| pairing.same_site(B, site).is_none()).map(|site| [None, Some(site)]);
    let mut alterations = Vec::new();
    for sites in only_new.chain(of_old) {
        let [before, after] = [A, B].map(|side| sites[side].map(|site| pairing.sides[side].site(site)));
        let apart = before.zip(after).map_or(0.0, |(a, b)| metres(in_space(a.position), in_space(b.position)));
        let own_roles = [A, B].map(|side| sites[side].map_or(Role::Absent, |site| roles[side][site.index()]));
        let Some((site, (kind, fate))) = after.or(before).zip(fate(pairing, own_roles, apart)) else { continue };
        let mut alteration =
            Alteration { sites: vec![site.id.clone()], ..Alteration::new(kind, format!("{} {fate}", site.label())) };
        for (side, what) in [(B, "added"), (A, "given up")] {
            let drop = sites[side].map_or(0.0, |site| trenches[side].charge_drop(site, &mut alteration));
            if drop > 0.0 {
                alteration.what += &format!("; {} of drop {what}", length(drop));
            }
        }
        alterations.push(alteration);
    }
    alterations
}
