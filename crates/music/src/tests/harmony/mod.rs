mod detecting;
mod lane;
mod theory;
mod voicing;
