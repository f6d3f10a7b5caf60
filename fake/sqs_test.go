package fake_test

import (
	"strings"
	"testing"

	"github.com/asgkit/asgkit/fake"
)

// TestQueueRules holds the rules of docs/queues.md. A call that names no queue goes to the URL of "jobs".
func TestQueueRules(t *testing.T) {
	for name, script := range map[string]string{
		"SQS-04 create": `
			CreateQueue {"QueueName":"jobs"} -> {"QueueUrl":"http://example.com/123456789012/jobs"}
			CreateQueue {"QueueName":"jobs","Attributes":{"VisibilityTimeout":"30"}}
			CreateQueue {"QueueName":"jobs","Attributes":{"VisibilityTimeout":"31"}} -> sqs#QueueNameExists","message":"A queue already exists with the same name and a different value for attribute VisibilityTimeout"
			CreateQueue {"QueueName":"new","Attributes":{"DelaySeconds":"901"}} -> Invalid value for the parameter DelaySeconds.
			CreateQueue {"QueueName":"new.fifo","Attributes":{"FifoQueue":"true"}} -> does not model FIFO queues
			GetQueueUrl {"QueueName":"new"} -> sqs#QueueDoesNotExist`,
		"SQS-05 unknown queue": `
			GetQueueUrl {"QueueName":"Jobs"} -> "The specified queue does not exist."
			GetQueueUrl {"QueueName":"jobs","QueueOwnerAWSAccountId":"000000000000"} -> QueueDoesNotExist
			ReceiveMessage {"QueueUrl":"http://example.com/000000000000/jobs"} -> QueueDoesNotExist
			ReceiveMessage {"QueueUrl":"https://sqs.us-east-1.amazonaws.com/123456789012/jobs"} -> {}`,
		"SQS-06 list": `
			CreateQueue {"QueueName":"more"}
			ListQueues {"QueueNamePrefix":"x"} -> {}
			ListQueues {"MaxResults":1} -> /jobs"],"NextToken":
			ListQueues {"MaxResults":1,"NextToken":"TOKEN"} -> {"QueueUrls":["http://example.com/123456789012/more"]}
			ListQueues {"NextToken":"?"} -> InvalidParameterValueException
			ListQueues {"MaxResults":0} -> InvalidParameterValueException`,
		"SQS-07 attributes": `
			SendMessage {"MessageBody":"a"}
			SendMessage {"MessageBody":"b","DelaySeconds":60}
			SendMessage {"MessageBody":"c","DelaySeconds":60}
			ReceiveMessage
			advance 1s
			SetQueueAttributes {"Attributes":{"DelaySeconds":"5","Policy":"{}"}}
			SetQueueAttributes {"Attributes":{"Policy":""}}
			SetQueueAttributes {"Attributes":{"DelaySeconds":"6","FifoQueue":"true"}} -> Unknown Attribute FifoQueue.
			GetQueueAttributes {"AttributeNames":["All"]} -> {"Attributes":{"ApproximateNumberOfMessages":"0","ApproximateNumberOfMessagesDelayed":"2","ApproximateNumberOfMessagesNotVisible":"1","CreatedTimestamp":"1772366400","DelaySeconds":"5","LastModifiedTimestamp":"1772366401","MaximumMessageSize":"1048576","MessageRetentionPeriod":"345600","QueueArn":"arn:aws:sqs:us-east-1:123456789012:jobs","ReceiveMessageWaitTimeSeconds":"0","SqsManagedSseEnabled":"true","VisibilityTimeout":"30"}}
			GetQueueAttributes {"AttributeNames":["DelaySeconds","Policy"]} -> {"Attributes":{"DelaySeconds":"5"}}
			GetQueueAttributes {"AttributeNames":["Colour"]} -> InvalidAttributeName`,
		"SQS-08 send": `
			SetQueueAttributes {"Attributes":{"MaximumMessageSize":"1024","DelaySeconds":"5","MessageRetentionPeriod":"60"}}
			SendMessage {"MessageBody":""} -> The request must contain the parameter MessageBody.
			SendMessage {"MessageBody":"\u0001"} -> InvalidMessageContents
			SendMessage {"MessageBody":"` + strings.Repeat("x", 1025) + `"} -> Message must be shorter than 1024 bytes.
			SendMessage {"MessageBody":"a","MessageAttributes":{"n":{"DataType":"Number","StringValue":"x"}}} -> needs a name
			SendMessage {"MessageBody":"\t"}
			ReceiveMessage -> {}
			advance 5s
			ReceiveMessage -> "Body":"\t"
			advance 55s
			ReceiveMessage -> {}`,
		"SQS-09 receive": `
			ReceiveMessage {"MaxNumberOfMessages":11} -> Value 11 for parameter MaxNumberOfMessages is invalid. Reason: Must be between 1 and 10, if provided.
			SendMessage {"MessageBody":"msg","MessageAttributes":{"Foo":{"DataType":"String","StringValue":"Bar"},"Z":{"DataType":"Binary","BinaryValue":"AA=="}}}
			SendMessage {"MessageBody":"second"}
			advance 1s
			ReceiveMessage {"VisibilityTimeout":0} -> "MD5OfBody":"6e2baaf3b97dbeef01c0043275f9a0e7","Body":"msg"}]}
			ReceiveMessage {"AttributeNames":["All"],"MessageAttributeNames":["Foo"]} -> "Attributes":{"ApproximateFirstReceiveTimestamp":"1772366401000","ApproximateReceiveCount":"2","SenderId":"","SentTimestamp":"1772366400000"},"MD5OfMessageAttributes":"ae7155c6026991b6d54b11589678bf9c","MessageAttributes":{"Foo":{"DataType":"String","StringValue":"Bar"}}}`,
		"SQS-10 wait": `
			ReceiveMessage {"WaitTimeSeconds":21} -> Value 21 for parameter WaitTimeSeconds is invalid. Reason: Must be >= 0 and <= 20, if provided.
			SetQueueAttributes {"Attributes":{"ReceiveMessageWaitTimeSeconds":"20"}}
			ReceiveMessage {"WaitTimeSeconds":0} -> {}`,
		"SQS-11 SQS-13 visibility and deletion": `
			SendMessage {"MessageBody":"a"}
			ReceiveMessage -> "Body":"a"
			advance 29s
			ReceiveMessage -> {}
			advance 1s
			ReceiveMessage -> "Body":"a"
			DeleteMessage {"ReceiptHandle":"FIRST"}
			advance 30s
			ReceiveMessage -> "Body":"a"
			advance 1m
			DeleteMessage {"ReceiptHandle":"HANDLE"}
			DeleteMessage {"ReceiptHandle":"HANDLE"}
			ReceiveMessage -> {}
			DeleteMessage {"ReceiptHandle":"garbage"} -> The input receipt handle \"garbage\" is not a valid receipt handle.
			DeleteMessage {"ReceiptHandle":"not-base64"} -> The input receipt handle is invalid.`,
		"SQS-14 change visibility": `
			SendMessage {"MessageBody":"a"}
			ReceiveMessage
			ChangeMessageVisibility {"ReceiptHandle":"HANDLE","VisibilityTimeout":0}
			ReceiveMessage -> "Body":"a"
			advance 10s
			ChangeMessageVisibility {"ReceiptHandle":"FIRST","VisibilityTimeout":43200} -> at most 12 hours
			ChangeMessageVisibilityBatch {"Entries":[{"Id":"x","ReceiptHandle":"FIRST","VisibilityTimeout":100}]} -> {"Successful":[{"Id":"x"}],"Failed":[]}
			advance 99s
			ReceiveMessage -> {}
			DeleteMessage {"ReceiptHandle":"HANDLE"}
			ChangeMessageVisibility {"ReceiptHandle":"HANDLE","VisibilityTimeout":0} -> Message does not exist or is not available for visibility timeout change.`,
		"SQS-15 batches": `
			CreateQueue {"QueueName":"more"}
			SendMessageBatch {"Entries":[]} -> There should be at least one SendMessageBatchRequestEntry in the request.
			SendMessageBatch {"Entries":[{"Id":"a","MessageBody":"no"},{"Id":"a"}]} -> Id a repeated.
			SendMessageBatch {"Entries":[{"Id":"a b"}]} -> InvalidBatchEntryId
			SendMessageBatch {"Entries":[{},{},{},{},{},{},{},{},{},{},{}]} -> Maximum number of entries per request are 10. You have sent 11.
			SendMessageBatch {"Entries":[{"Id":"a","MessageBody":"yes"},{"Id":"b"}]} -> "Failed":[{"Id":"b","SenderFault":true,"Code":"MissingParameter"
			ReceiveMessage -> "Body":"yes"
			DeleteMessageBatch {"QueueUrl":"more","Entries":[{"Id":"a","ReceiptHandle":"HANDLE"}]} -> is not valid for this queue.`,
		"SQS-17 delete": `
			SendMessage {"MessageBody":"a"}
			DeleteQueue
			advance 59s
			CreateQueue {"QueueName":"jobs"} -> sqs#QueueDeletedRecently
			advance 1s
			CreateQueue {"QueueName":"jobs"}
			ReceiveMessage -> {}`,
		"purge": `
			SendMessage {"MessageBody":"a"}
			PurgeQueue
			ReceiveMessage -> {}
			PurgeQueue -> PurgeQueueInProgress`,
		"tags": `
			TagQueue {"Tags":{"a":"1","b":"2"}}
			UntagQueue {"TagKeys":["a"]}
			ListQueueTags -> {"Tags":{"b":"2"}}`,
		"SQS-18 dead letters": `
			SetQueueAttributes {"Attributes":{"RedrivePolicy":"{\"deadLetterTargetArn\":\"` + jobsARN + `-dead\",\"maxReceiveCount\":\"1\"}"}} -> A RedrivePolicy needs
			CreateQueue {"QueueName":"jobs-dead"}
			SetQueueAttributes {"Attributes":{"RedrivePolicy":"{\"deadLetterTargetArn\":\"` + jobsARN + `-dead\",\"maxReceiveCount\":\"1\"}"}}
			SendMessage {"MessageBody":"a"}
			ReceiveMessage {"VisibilityTimeout":0} -> "Body":"a"
			ReceiveMessage -> {}
			ReceiveMessage {"QueueUrl":"jobs-dead","AttributeNames":["ApproximateReceiveCount","DeadLetterQueueSourceArn"]} -> "Body":"a","Attributes":{"ApproximateReceiveCount":"2","DeadLetterQueueSourceArn":"` + jobsARN + `"}`,
	} {
		t.Run(name, func(t *testing.T) { newQueueRig(t, fake.Options{Now: epoch}).play("AmazonSQS", script) })
	}
}

func TestSQS08MessageAttributes(t *testing.T) {
	r := newQueueRig(t, fake.Options{Now: epoch})
	send := func(name, value, want string) {
		r.play("AmazonSQS", `SendMessage {"MessageBody":"a","MessageAttributes":{"`+name+`":{"DataType":"String","StringValue":"`+value+`"}}} -> `+want)
	}
	for _, name := range []string{"aWs.x", "Amazon.x", ".x", "x.", "x..y", "a!b", strings.Repeat("x", 257)} {
		send(name, "v", "InvalidParameterValue")
	}
	send("x", `\u0001`, "InvalidMessageContents")
	send("aws-x.y_"+strings.Repeat("z", 248), "v", "MessageId")
}
