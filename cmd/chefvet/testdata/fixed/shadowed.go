package main

import "github.com/contextchef/contextchef/chef"

func shadowed() (*chef.Chef, error) {
	chef, err := chef.New(chef.Config{OnBeforeCompile: retrieve})
	if err != nil {
		return nil, err
	}
	return chef, nil
}
