package stage

import "context"

func (d *draft) report(ctx context.Context) error { return ctx.Err() }
