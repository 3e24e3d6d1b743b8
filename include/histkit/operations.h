/* ---- Operations ---- */
