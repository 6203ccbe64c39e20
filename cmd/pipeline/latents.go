package main

import "github.com/spf13/cobra"

func (a *app) latentCommands() []*cobra.Command { return nil }

func (a *app) latentSimulations() []*cobra.Command { return nil }
