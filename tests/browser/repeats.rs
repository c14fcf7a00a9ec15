//! A form is sent again only on request.
