#![no_main]
tabhand_fuzz::target!(flow);
