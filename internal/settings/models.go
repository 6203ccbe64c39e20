package settings

// Memory are the choices of `pipeline memory`.
type Memory struct{}

// Realize are the choices of `pipeline realize`.
type Realize struct{}
