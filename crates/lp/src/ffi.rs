//! The part of Clp's C interface that we call (`Clp_C_Interface.h`, Clp 1.17).

use std::ffi::{c_int, c_uchar, c_void};

// Links the library.
use clp_src as _;

pub type Model = *mut c_void;

unsafe extern "C" {
    pub fn Clp_newModel() -> Model;
    pub fn Clp_deleteModel(model: Model);
    pub fn Clp_setLogLevel(model: Model, level: c_int);
    pub fn Clp_scaling(model: Model, mode: c_int);
    pub fn Clp_setPerturbation(model: Model, value: c_int);
    pub fn Clp_setMaximumIterations(model: Model, iterations: c_int);
    pub fn Clp_numberRows(model: Model) -> c_int;
    pub fn Clp_numberColumns(model: Model) -> c_int;
    pub fn Clp_addRows(
        model: Model,
        count: c_int,
        lower: *const f64,
        upper: *const f64,
        starts: *const c_int,
        columns: *const c_int,
        values: *const f64,
    );
    pub fn Clp_addColumns(
        model: Model,
        count: c_int,
        lower: *const f64,
        upper: *const f64,
        costs: *const f64,
        starts: *const c_int,
        rows: *const c_int,
        values: *const f64,
    );
    pub fn Clp_deleteRows(model: Model, count: c_int, rows: *const c_int);
    pub fn Clp_deleteColumns(model: Model, count: c_int, columns: *const c_int);
    pub fn Clp_dual(model: Model, values_pass: c_int) -> c_int;
    pub fn Clp_primal(model: Model, values_pass: c_int) -> c_int;
    pub fn Clp_status(model: Model) -> c_int;
    pub fn Clp_numberIterations(model: Model) -> c_int;
    pub fn Clp_objectiveValue(model: Model) -> f64;
    pub fn Clp_getColSolution(model: Model) -> *const f64;
    pub fn Clp_getRowPrice(model: Model) -> *const f64;
    pub fn Clp_getReducedCost(model: Model) -> *const f64;
    pub fn Clp_statusArray(model: Model) -> *mut c_uchar;
    pub fn Clp_copyinStatus(model: Model, status: *const c_uchar);
}
