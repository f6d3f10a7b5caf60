package texts

const (
	sqsLegacy       = "AWS.SimpleQueueService."
	sqsInvalidValue = "InvalidParameterValue"
	sqsBadAttribute = "InvalidAttributeValue"
	sqsBadHandle    = "ReceiptHandleIsInvalid"
)

// The refusals of SQS. Their codes are those of its Query protocol.
var (
	SQSNoQueue      = fromAWS("SQS-05", sqsLegacy+"NonExistentQueue", "The specified queue does not exist.")
	SQSNoQueueQuery = fromAWS("SQS-05", sqsLegacy+"NonExistentQueue",
		"The specified queue does not exist for this wsdl version.")
	SQSQueueExists = fromAWS("SQS-04", "QueueAlreadyExists",
		"A queue already exists with the same name and a different value for attribute %s")
	SQSDeletedRecently = fromAWS("SQS-17", sqsLegacy+"QueueDeletedRecently",
		"You must wait 60 seconds after deleting a queue before you can create another with the same name.")
	SQSQueueName = ours(sqsInvalidValue,
		"The queue name %s is not 1 to 80 letters, digits, hyphens and underscores.")
	SQSPurgedRecently = ours(sqsLegacy+"PurgeQueueInProgress",
		"The queue %s was purged less than 60 seconds ago.").withStatus(403)
	SQSTooManyTags = ours(sqsInvalidValue, "A queue can have at most %d tags.")
	SQSNextToken   = ours(sqsInvalidValue, "The NextToken %.200q is not one that ListQueues returned.")

	SQSAttributeValue = fromAWS("SQS-04", sqsBadAttribute, "Invalid value for the parameter %s.")
	SQSAttributeName  = fromAWS("SQS-07", "InvalidAttributeName", "Unknown Attribute %.200s.")
	SQSRedrivePolicy  = ours(sqsInvalidValue,
		"A RedrivePolicy needs a maxReceiveCount from 1 to 1000, and the deadLetterTargetArn of another queue that exists.")

	SQSMissing = fromAWS("SQS-08", "MissingParameter", "The request must contain the parameter %s.")
	SQSRange   = ours(sqsInvalidValue, "Value %d for parameter %s is invalid. Reason: Must be from %d to %d.")
	SQSTooLong = fromAWS("SQS-08", sqsInvalidValue,
		"One or more parameters are invalid. Reason: Message must be shorter than %d bytes.")
	SQSContents         = ours("InvalidMessageContents", "The message has the character %U, which SQS does not allow.")
	SQSMessageAttribute = ours(sqsInvalidValue,
		"The message attribute %s needs a name of up to 256 letters, digits, hyphens, underscores and single inner periods "+
			"that does not begin with AWS. or Amazon., a type of String, Number or Binary, and a value of that type.")
	SQSTooManyAttributes = ours(sqsInvalidValue, "A message can have at most %d attributes.")
	SQSMaxMessages       = fromAWS("SQS-09", sqsInvalidValue,
		"Value %d for parameter MaxNumberOfMessages is invalid. Reason: Must be between 1 and 10, if provided.")
	SQSWaitTime = fromAWS("SQS-10", sqsInvalidValue,
		"Value %d for parameter WaitTimeSeconds is invalid. Reason: Must be >= 0 and <= 20, if provided.")

	SQSHandleNotBase64 = fromAWS("SQS-13", sqsBadHandle, "The input receipt handle is invalid.")
	SQSHandleUnknown   = fromAWS("SQS-13", sqsBadHandle, "The input receipt handle %s is not a valid receipt handle.")
	SQSHandleElsewhere = fromAWS("SQS-15", sqsBadHandle, "The receipt handle %s is not valid for this queue.")
	SQSMessageGone     = fromAWS("SQS-14", sqsInvalidValue, "Value %s for parameter ReceiptHandle is invalid. "+
		"Reason: Message does not exist or is not available for visibility timeout change.")
	SQSHiddenTooLong = ours(sqsInvalidValue,
		"Value %d for parameter VisibilityTimeout is invalid. Reason: A message can be hidden for at most 12 hours in all.")

	SQSBatchEmpty = fromAWS("SQS-15", sqsLegacy+"EmptyBatchRequest",
		"There should be at least one %sRequestEntry in the request.")
	SQSBatchTooMany = fromAWS("SQS-15", sqsLegacy+"TooManyEntriesInBatchRequest",
		"Maximum number of entries per request are 10. You have sent %d.")
	SQSBatchID = fromAWS("SQS-15", sqsLegacy+"InvalidBatchEntryId", "A batch entry id can only contain alphanumeric "+
		"characters, hyphens and underscores. It can be at most 80 letters long.")
	SQSBatchIDRepeated = fromAWS("SQS-15", sqsLegacy+"BatchEntryIdsNotDistinct", "Id %s repeated.")
	SQSBatchTooLong    = ours(sqsLegacy+"BatchRequestTooLong", "The messages of a batch can have %d bytes in all.")
)
