//! A page's text means what the page means to a person.
