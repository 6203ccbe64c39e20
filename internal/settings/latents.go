package settings

// Latents are the choices of `pipeline latents`.
type Latents struct{}
