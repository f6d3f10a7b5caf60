package elb

import (
	"maps"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/texts"
)

const maxTags = 50

// resource is what target groups, listeners and load balancers of every kind have in common.
type resource struct {
	// A classic load balancer has no arn, and a listener no label.
	arn, label string
	tags       tagSet
	attributes map[string]string
}

func (r *resource) id() string { return r.arn }

func (r *resource) name() string { return r.label }

// pair is a tag or an attribute.
type pair struct {
	Key   string
	Value string `wire:",keepempty"`
}

func pairsOf(values map[string]string) []pair {
	return each(slices.Sorted(maps.Keys(values)), func(key string) pair { return pair{key, values[key]} })
}

type tagSet map[string]string

// with returns a copy that has the given tags too.
func (t tagSet) with(tags []pair) (tagSet, error) {
	added := tagSet{}
	for _, tag := range tags {
		if _, twice := added[tag.Key]; twice {
			return nil, texts.ELBDuplicateTagKey.Err(tag.Key)
		}
		added[tag.Key] = tag.Value
	}
	all := tagSet{}
	maps.Copy(all, t)
	if maps.Copy(all, added); len(all) > maxTags {
		return nil, texts.ELBTooManyTags.Err(maxTags)
	}
	return all, nil
}

// finder looks up a resource that can have tags.
type finder func(id string) (*resource, error)

func (c call) byARN(arn string) (*resource, error) {
	switch kind, _, _ := strings.Cut(resourceOf(arn), "/"); {
	case c.targetGroups[arn] != nil:
		return &c.targetGroups[arn].resource, nil
	case c.loadBalancers[arn] != nil:
		return &c.loadBalancers[arn].resource, nil
	case c.listeners[arn] != nil:
		return &c.listeners[arn].resource, nil
	case kind == "targetgroup":
		return nil, texts.ELBTargetGroupsNotFound.Err()
	case kind == "listener":
		return nil, texts.ELBListenerNotFound.Err(arn)
	default:
		_, err := c.loadBalancer(arn)
		return nil, err
	}
}

func (c call) byClassicName(name string) (*resource, error) {
	b, err := c.classic(name)
	if err != nil {
		return nil, err
	}
	return &b.resource, nil
}

// retag changes the tags of all of the resources or of none.
func (find finder) retag(ids []string, add []pair, remove []string) (any, error) {
	next := map[*resource]tagSet{}
	for _, id := range ids {
		r, err := find(id)
		if err != nil {
			return nil, err
		}
		if next[r], err = r.tags.with(add); err != nil {
			return nil, err
		}
	}
	for r, tags := range next {
		maps.DeleteFunc(tags, func(key, _ string) bool { return slices.Contains(remove, key) })
		r.tags = tags
	}
	return noResult{}, nil
}

func (find finder) describeTags(ids []string) (any, error) {
	type description struct {
		ResourceArn, LoadBalancerName string
		Tags                          []pair
	}
	described := []description{}
	for _, id := range ids {
		switch r, err := find(id); {
		case err != nil:
			return nil, err
		case r.arn == "":
			described = append(described, description{LoadBalancerName: id, Tags: pairsOf(r.tags)})
		default:
			described = append(described, description{ResourceArn: id, Tags: pairsOf(r.tags)})
		}
	}
	return struct{ TagDescriptions []description }{described}, nil
}

type addTagsInput struct {
	ResourceArns []string
	Tags         []pair
}

func addTags(c call, in addTagsInput) (any, error) {
	return finder(c.byARN).retag(in.ResourceArns, in.Tags, nil)
}

func removeTags(c call, in struct{ ResourceArns, TagKeys []string }) (any, error) {
	return finder(c.byARN).retag(in.ResourceArns, nil, in.TagKeys)
}

func describeTags(c call, in struct{ ResourceArns []string }) (any, error) {
	return finder(c.byARN).describeTags(in.ResourceArns)
}

type classicTagsInput struct {
	LoadBalancerNames []string
	Tags              []pair
}

func addClassicTags(c call, in classicTagsInput) (any, error) {
	return finder(c.byClassicName).retag(in.LoadBalancerNames, in.Tags, nil)
}

func removeClassicTags(c call, in classicTagsInput) (any, error) {
	return finder(c.byClassicName).retag(in.LoadBalancerNames, nil, each(in.Tags, func(tag pair) string { return tag.Key }))
}

func describeClassicTags(c call, in struct{ LoadBalancerNames []string }) (any, error) {
	return finder(c.byClassicName).describeTags(in.LoadBalancerNames)
}
